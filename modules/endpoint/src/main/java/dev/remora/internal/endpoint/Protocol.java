package dev.remora.internal.endpoint;

import dev.remora.RdmaBuffer;
import dev.remora.internal.benchmarks.pair.Keeper;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/**
 * What clients and nodes say to each other. The records' names and fields are the format, which
 * versions of the command share: only add to it.
 */
public final class Protocol {
  public static final String SYSTEM = "remora";

  /** The actor below {@code /user} that takes {@link Locate}. */
  public static final String DIRECTORY = "directory";

  private Protocol() {}

  /** {@code endpoint.conf} binds it to Jackson. */
  public interface Message {}

  /** Orders the values of one name. The salt is random, and breaks a tie. */
  public record Version(long clock, long salt) implements Comparable<Version> {
    @Override
    public int compareTo(Version other) {
      return clock == other.clock
          ? Long.compare(salt, other.salt)
          : Long.compare(clock, other.clock);
    }
  }

  /** One named buffer. */
  public record Entry(String name, long size, Version version, long modifiedMillis) {}

  /** One member of the cluster. Its store is missing until the Receptionist has told of it. */
  public record Peer(
      String address, String state, boolean reachable, @Nullable ActorRef<ToStore> store) {}

  /** Is answered with {@link Located}. */
  public record Locate(ActorRef<Reply> replyTo) implements Message {}

  /** For a node's store. */
  public interface ToStore {}

  /** Is answered with {@link Listed}, which has that name's entry or none. */
  public record Find(String name, ActorRef<Reply> replyTo) implements ToStore, Message {}

  /** Is answered with {@link Listed}: some of the entries whose names sort after this one. */
  public record Page(String after, ActorRef<Reply> replyTo) implements ToStore, Message {}

  /** Is answered with {@link Usage}. */
  public record Describe(ActorRef<Reply> replyTo) implements ToStore, Message {}

  /**
   * Removes a name's values up to that version, from every node. Is answered with {@link Finished}.
   */
  public record Remove(String name, Version upTo, ActorRef<Reply> replyTo)
      implements ToStore, Message {}

  /** As {@link Remove}, from another node and for this one alone. */
  public record Drop(String name, Version upTo, ActorRef<Dropped> replyTo)
      implements ToStore, Message {}

  /** Answers {@link Drop}. */
  public record Dropped(String name, Version upTo, ActorRef<ToStore> store) implements Message {}

  /**
   * Is answered with {@link Opened}. The value will be later than any with a clock of {@code
   * after}.
   */
  public record BeginPut(String name, long size, long after, ActorRef<Reply> replyTo)
      implements ToStore, Message {}

  /** Is answered with {@link Opened}. The session keeps the value, whatever happens to its name. */
  public record BeginGet(String name, ActorRef<Reply> replyTo) implements ToStore, Message {}

  /** Is answered with {@link Opened}, which has a keeper. */
  public record BeginBench(ActorRef<Reply> replyTo) implements ToStore, Message {}

  /** For a session, which ends if its client falls silent. */
  public interface ToSession {}

  /** Is answered with {@link Finished}. */
  public record Alive(ActorRef<Reply> replyTo) implements ToSession, Message {}

  /**
   * Has the node move the value's next bytes from or to the client's buffer. Is answered with
   * {@link Moved}.
   */
  public record Move(long offset, RdmaBuffer buffer, ActorRef<Reply> replyTo)
      implements ToSession, Message {}

  /** Gives a put's value its name. Is answered with {@link Finished}. */
  public record Commit(ActorRef<Reply> replyTo) implements ToSession, Message {}

  /** Is answered with {@link Finished}, once the node has let go of the client. */
  public record End(ActorRef<Reply> replyTo) implements ToSession, Message {}

  /** For a client. */
  public sealed interface Reply extends Message {}

  /** The node that was asked comes first. */
  public record Located(List<Peer> peers) implements Reply {}

  /** Entries in the order of their names. */
  public record Listed(List<Entry> entries, boolean more) implements Reply {}

  /** One path over which a node runs its operations on a peer; see {@code RdmaConnection}. */
  public record Path(
      String peer, int number, String transport, String state, long bytes, String route) {}

  /** How full a store is. The paths are missing if the node is older, or could not list them. */
  public record Usage(
      int buffers, long usedBytes, long capacityBytes, int sessions, @Nullable List<Path> paths)
      implements Reply {}

  /** A session has begun. */
  public record Opened(
      ActorRef<ToSession> session, long size, @Nullable ActorRef<Keeper.Command> keeper)
      implements Reply {}

  /** The checksum is that of the node's bytes. */
  public record Moved(int checksum, String transport) implements Reply {}

  /** The request has been carried out. */
  public record Finished() implements Reply {}

  /** May answer any request. */
  public record Refused(Problem.Kind kind, String message) implements Reply {
    public static Refused of(Throwable thrown) {
      Problem problem = Problem.from(thrown);
      return new Refused(problem.kind(), RunFailure.describe(problem));
    }
  }

  /** The CRC-32C that both ends compute of each move. */
  public static int checksum(MemorySegment bytes) {
    var crc = new CRC32C();
    crc.update(bytes.asByteBuffer());
    return (int) crc.getValue();
  }
}
