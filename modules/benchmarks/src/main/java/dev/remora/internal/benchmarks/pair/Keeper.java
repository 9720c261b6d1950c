package dev.remora.internal.benchmarks.pair;

import static java.util.Objects.requireNonNull;

import dev.remora.Rdma;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaPublication;
import dev.remora.RdmaRegion;
import dev.remora.streams.RdmaSourceRef;
import dev.remora.streams.RdmaStreamRefs;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.LongFunction;
import org.apache.pekko.NotUsed;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.stream.SourceRef;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.stream.javadsl.StreamRefs;
import org.apache.pekko.util.ByteString;

/**
 * The second node's actor: keeps regions, mails their handles, and looks at their contents. It
 * takes no part in transfers, but starts fetches. It blocks, so it needs a thread of its own.
 */
public final class Keeper {
  /** Gets one {@link Reply}. */
  public sealed interface Command extends Message {
    ActorRef<Reply> replyTo();
  }

  /** Is answered with {@link Allocated}. */
  record Allocate(long size, boolean touched, ActorRef<Reply> replyTo) implements Command {}

  /** Is answered with {@link Finished}. */
  record Fill(RdmaBuffer buffer, long seed, ActorRef<Reply> replyTo) implements Command {}

  /** Is answered with {@link Finished}, when the buffer has the publication's bytes. */
  record Fetch(RdmaPublication publication, RdmaBuffer buffer, ActorRef<Reply> replyTo)
      implements Command {}

  /** Is answered with {@link Summed}. */
  record Sum(RdmaBuffer buffer, ActorRef<Reply> replyTo) implements Command {}

  /** Is answered with {@link Digested}. */
  record Digest(RdmaBuffer buffer, ActorRef<Reply> replyTo) implements Command {}

  /** Is answered with {@link Finished}. */
  record Release(RdmaBuffer buffer, ActorRef<Reply> replyTo) implements Command {}

  /** Is answered with {@link Finished}. */
  record Hold(int regions, ActorRef<Reply> replyTo) implements Command {}

  /** Is answered with {@link Echoing}. */
  record FindEcho(boolean large, ActorRef<Reply> replyTo) implements Command {}

  /** Is answered with {@link Streaming}, or with {@link PlainStreaming} if it is to be plain. */
  record OpenStream(int size, long seed, Duration time, boolean plain, ActorRef<Reply> replyTo)
      implements Command {}

  /** Is answered with {@link Replying}. */
  record FindReplier(ActorRef<Reply> replyTo) implements Command {}

  sealed interface Reply extends Message {}

  record Replying(ActorRef<Replier.Request> replier) implements Reply {}

  record Streaming(RdmaSourceRef ref) implements Reply {}

  record PlainStreaming(SourceRef<ByteString> ref) implements Reply {}

  record Echoing(ActorRef<Object> echo) implements Reply {}

  record Allocated(RdmaBuffer buffer) implements Reply {}

  record Digested(String sha256) implements Reply {}

  record Summed(long crc32) implements Reply {}

  record Finished() implements Reply {}

  /** May answer any command. */
  record Refused(String reason) implements Reply {}

  private final ActorRef<Object> echo;
  private final ActorRef<Object> largeEcho;
  private final ActorRef<Replier.Request> replier;
  private final ActorSystem<?> system;
  private final Rdma rdma;
  private final LongFunction<CompletionStage<RdmaRegion>> allocator;
  private final IdleRegions idle = new IdleRegions();
  private final Map<RdmaBuffer, RdmaRegion> regions = new HashMap<>();

  private Keeper(
      ActorContext<Command> context,
      Rdma rdma,
      LongFunction<CompletionStage<RdmaRegion>> allocator) {
    echo = context.spawn(Echo.create(), "echo");
    largeEcho = context.spawn(Echo.create(), "large-echo");
    replier = context.spawn(Replier.create(rdma), "replier");
    system = context.getSystem();
    this.rdma = rdma;
    this.allocator = allocator;
  }

  public static Behavior<Command> create(
      Rdma rdma, LongFunction<CompletionStage<RdmaRegion>> allocator) {
    return Behaviors.setup(
        context -> Behaviors.receiveMessage(new Keeper(context, rdma, allocator)::onCommand));
  }

  private Behavior<Command> onCommand(Command command) {
    try {
      command.replyTo().tell(answer(command));
    } catch (RuntimeException e) {
      command.replyTo().tell(new Refused(RunFailure.describe(e)));
    }
    return Behaviors.same();
  }

  private Reply answer(Command command) {
    return switch (command) {
      case Allocate(long size, boolean touched, _) -> allocate(size, touched);
      case Hold(int count, _) -> {
        idle.hold(rdma, count);
        yield new Finished();
      }
      case FindEcho(boolean large, _) -> new Echoing(large ? largeEcho : echo);
      case OpenStream(int size, long seed, Duration time, boolean plain, _) -> {
        Source<ByteString, NotUsed> source = new Elements(size, seed).sourceFor(time);
        yield plain
            ? new PlainStreaming(source.runWith(StreamRefs.sourceRef(), system))
            : new Streaming(source.runWith(RdmaStreamRefs.sourceRef(), system));
      }
      case FindReplier _ -> new Replying(replier);
      case Fill(RdmaBuffer buffer, long seed, _) -> {
        Contents.fill(regionOf(buffer).segment(), seed);
        yield new Finished();
      }
      case Fetch(RdmaPublication publication, RdmaBuffer buffer, _) -> {
        rdma.fetch(publication, regionOf(buffer).buffer()).toCompletableFuture().join();
        yield new Finished();
      }
      case Sum(RdmaBuffer buffer, _) -> new Summed(Contents.crc32(regionOf(buffer).segment()));
      case Digest(RdmaBuffer buffer, _) ->
          new Digested(Contents.sha256(regionOf(buffer).segment()));
      case Release(RdmaBuffer buffer, _) -> {
        regionOf(buffer).release().toCompletableFuture().join();
        regions.remove(buffer);
        yield new Finished();
      }
    };
  }

  private Reply allocate(long size, boolean touched) {
    RdmaRegion region = allocator.apply(size).toCompletableFuture().join();
    // The kernel finds pages on first touch, which would otherwise be timed as part of a put.
    if (touched) {
      region.segment().fill((byte) 0);
    }
    regions.put(region.buffer(), region);
    return new Allocated(region.buffer());
  }

  private RdmaRegion regionOf(RdmaBuffer buffer) {
    return requireNonNull(regions.get(buffer), () -> "no region is kept for " + buffer);
  }
}
