package dev.remora.internal.endpoint;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaPublication;
import dev.remora.internal.benchmarks.pair.Keeper;
import dev.remora.internal.benchmarks.pair.RunFailure;
import dev.remora.internal.endpoint.replica.Entry;
import dev.remora.internal.endpoint.replica.Holder;
import dev.remora.internal.endpoint.replica.NodeKey;
import dev.remora.internal.endpoint.replica.PeerMessage;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.zip.CRC32C;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/**
 * What clients and nodes say to each other. The records' names and fields are the format. Add to
 * it, or raise {@link #VERSION}.
 */
public final class Protocol {
  public static final int VERSION = 2;
  public static final String SYSTEM = "remora";

  /** The actors below {@code /user}. This one takes {@link Locate}. */
  public static final String DIRECTORY = "directory";

  public static final String REGISTRY = "registry";
  public static final String JOINING = "joining";
  public static final String STORE = "store";

  /** In place of the size of a put that learns it at the end of its input. */
  public static final long UNKNOWN_SIZE = -1;

  private Protocol() {}

  /** {@code endpoint.conf} binds it to Jackson. */
  public interface Message {}

  /** One member of the cluster. */
  public record Peer(String address, String state, boolean reachable) {}

  /** Is answered with {@link Located}. It is the same in all versions; the first sent no number. */
  public record Locate(int version, ActorRef<Reply> replyTo) implements Message {}

  /** A member tells one of its seeds that their cluster still exists. It gets no answer. */
  public record Invite(String member) implements Message {}

  /** For a node's registry, which answers for the whole cluster or refuses. */
  public interface ToRegistry {}

  /** Is answered with {@link Listed}, which has that name's entry or none. */
  public record Find(String name, ActorRef<Reply> replyTo) implements ToRegistry, Message {}

  /** Is answered with {@link Listed}: some of the entries whose names sort after this one. */
  public record Page(String after, ActorRef<Reply> replyTo) implements ToRegistry, Message {}

  /** Is answered with {@link Listed}, which has the removed entry or none. */
  public record Remove(String name, ActorRef<Reply> replyTo) implements ToRegistry, Message {}

  /** Gives up the nodes that do not answer. Is answered with {@link Recovered}. */
  public record Recover(ActorRef<Reply> replyTo) implements ToRegistry, Message {}

  /** From one node's replica to another's. */
  public record Replicate(NodeKey from, NodeKey to, PeerMessage message)
      implements ToRegistry, Message {}

  /** The sender has that node's address now, so that node has stopped. */
  public record Replaced(NodeKey node) implements ToRegistry, Message {}

  /** For a node's store. */
  public interface ToStore {}

  /** Is answered with {@link Usage}. */
  public record Describe(ActorRef<Reply> replyTo) implements ToStore, Message {}

  /** Is answered with {@link Opened}. */
  public record BeginPut(String name, long size, int copies, ActorRef<Reply> replyTo)
      implements ToStore, Message {}

  /**
   * Is answered with {@link Opened}. The session keeps that copy, whatever happens to its name, and
   * its moves begin at {@code offset}.
   */
  public record BeginGet(String name, long copy, long offset, ActorRef<Reply> replyTo)
      implements ToStore, Message {}

  /**
   * From a node that wants the holder to have a copy of a value. Is answered with {@link Opened}.
   *
   * @param claim the id of the write that is to enter the copy in the table
   */
  public record BeginCopy(
      String name, Holder holder, long claim, List<RdmaPublication> parts, ActorRef<Reply> replyTo)
      implements ToStore, Message {}

  /** Is answered with {@link Opened}, which has a keeper. */
  public record BeginBench(ActorRef<Reply> replyTo) implements ToStore, Message {}

  /** For a session, which ends if its client falls silent. */
  public interface ToSession {}

  /** Is answered with {@link Pulse}. */
  public record Alive(ActorRef<Reply> replyTo) implements ToSession, Message {}

  /**
   * Has the node move the value's next bytes from or to the client's buffer. Is answered with
   * {@link Moved}.
   */
  public record Move(long offset, RdmaBuffer buffer, ActorRef<Reply> replyTo)
      implements ToSession, Message {}

  /**
   * Is answered with {@link Listed} when a put's value has its copies and its name, or with {@link
   * Finished} when a copy is whole.
   */
  public record Commit(long size, ActorRef<Reply> replyTo) implements ToSession, Message {}

  /** Is answered with {@link Finished}, once the node has let go of the client. */
  public record End(ActorRef<Reply> replyTo) implements ToSession, Message {}

  /** For a client. */
  public sealed interface Reply extends Message {}

  /** The node that was asked comes first. There are none while it is in no cluster. */
  public record Located(int version, List<Peer> peers) implements Reply {}

  /** Entries in the order of their names. */
  public record Listed(List<Entry> entries, boolean more) implements Reply {}

  /** The addresses of the nodes that were given up. */
  public record Recovered(List<String> nodes) implements Reply {}

  /** One path over which a node runs its operations on a peer; see {@code RdmaConnection}. */
  public record Path(
      String peer, int number, String transport, String state, long bytes, String route) {}

  /**
   * How full a store is.
   *
   * @param verbsLeftOut whether it does without verbs, because that cannot be encrypted
   */
  public record Usage(
      int buffers,
      long usedBytes,
      long capacityBytes,
      int sessions,
      boolean verbsLeftOut,
      List<Path> paths)
      implements Reply {}

  /** A session has begun. */
  public record Opened(ActorRef<ToSession> session, @Nullable ActorRef<Keeper.Command> keeper)
      implements Reply {}

  /** The checksum is that of the node's bytes. */
  public record Moved(int checksum, String transport) implements Reply {}

  /** {@code busy}: the session owes the answer to a move or a commit. */
  public record Pulse(boolean busy) implements Reply {}

  /** The request has been carried out. */
  public record Finished() implements Reply {}

  /** May answer any request. */
  public record Refused(Problem.Kind kind, String message) implements Reply {
    public static Refused of(Throwable thrown) {
      Problem problem = Problem.from(thrown);
      return new Refused(problem.kind(), RunFailure.describe(problem));
    }
  }

  /** The words for a client and a node of different versions. */
  public static String otherRelease(String node) {
    return "the node %s is of another release of Remora, which this command cannot talk to; use the same release on both"
        .formatted(node);
  }

  /** Sends the reply when it is there, or the refusal that stands for its failure. */
  public static void answer(ActorRef<Reply> replyTo, CompletionStage<? extends Reply> reply) {
    var _ =
        reply.whenComplete((it, thrown) -> replyTo.tell(thrown == null ? it : Refused.of(thrown)));
  }

  /** The CRC-32C that both ends compute of each move. */
  public static int checksum(List<MemorySegment> bytes) {
    var crc = new CRC32C();
    bytes.forEach(it -> crc.update(it.asByteBuffer()));
    return (int) crc.getValue();
  }
}
