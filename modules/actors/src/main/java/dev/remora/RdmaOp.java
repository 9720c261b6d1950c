package dev.remora;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import dev.remora.internal.model.Action;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.InboxId;
import dev.remora.internal.transport.spi.Verb;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * An operation on remote memory: an immutable, serializable value that any node can submit.
 *
 * <p>The source always comes first. All of the source is moved, to the start of the target, which
 * may be larger. Operations are not ordered, apart from the steps of a {@link #sequence}, a
 * notification after its own bytes, and the sends that one node runs to one inbox. Later versions
 * add subclasses.
 */
@JsonSerialize(converter = OpForm.Writer.class)
@JsonDeserialize(converter = OpForm.Reader.class)
public abstract sealed class RdmaOp implements Serializable {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration LONGEST_TIMEOUT = Duration.ofDays(36_500);

  final Action action;

  /** Zero if none was given. */
  final long timeoutNanos;

  private final long tag;

  private RdmaOp(Action action, long tag, long timeoutNanos) {
    this.action = action;
    this.tag = tag;
    this.timeoutNanos = timeoutNanos;
  }

  /** An RDMA write, which the source's node runs. */
  public static Put put(RdmaBuffer source, RdmaBuffer target) {
    return new Put(move(Action.Kind.PUT, source, target), 0, 0);
  }

  /** A put of the sources, which must be on one node, one after the other into the target. */
  public static Put put(List<RdmaBuffer> sources, RdmaBuffer target) {
    return new Put(new Action.Gather(handles(sources), handle(target, "target"), null), 0, 0);
  }

  /** An RDMA read, which the target's node runs. */
  public static Get get(RdmaBuffer source, RdmaBuffer target) {
    return new Get(move(Action.Kind.GET, source, target), 0, 0);
  }

  /** A get that fills the targets, which must be on one node, in turn until the source ends. */
  public static Get get(RdmaBuffer source, List<RdmaBuffer> targets) {
    return new Get(new Action.Scatter(handle(source, "source"), handles(targets)), 0, 0);
  }

  /**
   * A get of {@code rowSize} bytes from each offset in the source, packed into the target. If any
   * row lies outside its buffer, it fails as {@code INVALID} and nothing moves. The array is
   * copied.
   */
  public static Get getRows(RdmaBuffer source, long[] offsets, int rowSize, RdmaBuffer target) {
    return new Get(
        new Action.Rows(
            handle(source, "source"), offsets.clone(), rowSize, handle(target, "target"), null),
        0,
        0);
  }

  /** As the other {@code getRows}, but each row goes to its own offset in the target. */
  public static Get getRows(
      RdmaBuffer source, long[] offsets, int rowSize, RdmaBuffer target, long[] targetOffsets) {
    return new Get(
        new Action.Rows(
            handle(source, "source"),
            offsets.clone(),
            rowSize,
            handle(target, "target"),
            targetOffsets.clone()),
        0,
        0);
  }

  /**
   * Copies the source to the start of every target, on any nodes, in about the time of one put. The
   * source's node runs it. It completes if all targets did, and each has its result in {@link
   * RdmaResult#parts()}. One that fails or is slow does not hold up the others.
   *
   * <p>The targets pass the bytes on to each other, so leave them all unchanged until the result.
   */
  public static RdmaOp broadcast(RdmaBuffer source, List<RdmaBuffer> targets) {
    return other(new Action.Broadcast(handle(source, "source"), handles(targets)));
  }

  /** Whichever of put and get the submitting node can run itself, or else a put. */
  public static RdmaOp copy(RdmaBuffer source, RdmaBuffer target) {
    return other(move(Action.Kind.COPY, source, target));
  }

  /**
   * Adds to a word, and gives its {@link RdmaResult.Completed#previous()} value. The word has 8
   * bytes at an address that 8 divides, in its owner's native byte order. Atomics are atomic
   * against each other on all transports, but not against puts or the owner's own code.
   */
  public static RdmaOp fetchAdd(RdmaBuffer word, long delta) {
    return other(new Action.Atomic(Verb.FETCH_ADD, handle(word, "word"), delta, 0));
  }

  /**
   * Stores {@code update} if the word holds {@code expected}. It completes either way, and swapped
   * if {@link RdmaResult.Completed#previous()} is {@code expected}. See {@link #fetchAdd}.
   */
  public static RdmaOp compareSwap(RdmaBuffer word, long expected, long update) {
    return other(new Action.Atomic(Verb.COMPARE_SWAP, handle(word, "word"), expected, update));
  }

  /**
   * A message into the inbox's next receive, run by the source's node. It waits while there is
   * none.
   */
  public static Send send(RdmaBuffer source, RdmaInbox inbox) {
    return new Send(
        new Action.Send(handle(source, "source"), idOf(inbox), OptionalInt.empty()), 0, 0);
  }

  /** A send of an immediate and no bytes. */
  public static Send signal(RdmaInbox inbox, int immediate) {
    return new Send(new Action.Send(null, idOf(inbox), OptionalInt.of(immediate)), 0, 0);
  }

  /**
   * Starts all the parts at once, and ends when all have. It completes if all did, and each has its
   * result in {@link RdmaResult#parts()}.
   *
   * @throws IllegalArgumentException past 1,048,576 operations or 16 levels
   */
  public static RdmaOp batch(List<? extends RdmaOp> parts) {
    return other(Action.Group.of(false, List.<RdmaOp>copyOf(parts), it -> it.action));
  }

  /**
   * Runs each step after the one before has completed, and none after a failure. See {@link
   * #batch}.
   */
  public static RdmaOp sequence(List<? extends RdmaOp> steps) {
    return other(Action.Group.of(true, List.<RdmaOp>copyOf(steps), it -> it.action));
  }

  /** Completes once the inbox has had {@code total} arrivals since it opened. It consumes none. */
  public static RdmaOp awaitArrivals(RdmaInbox inbox, long total) {
    return other(new Action.Await(idOf(inbox), total));
  }

  final RdmaOp withAction(Action changed) {
    return new Other(changed, tag, timeoutNanos);
  }

  private static RdmaOp other(Action action) {
    return new Other(action, 0, 0);
  }

  private static Action move(Action.Kind kind, RdmaBuffer source, RdmaBuffer target) {
    return new Action.Move(kind, handle(source, "source"), handle(target, "target"), null);
  }

  private static Handle handle(RdmaBuffer buffer, String name) {
    return requireNonNull(buffer, name).handle();
  }

  private static List<Handle> handles(List<RdmaBuffer> buffers) {
    return buffers.stream().map(buffer -> handle(buffer, "a buffer in the list")).toList();
  }

  private static InboxId idOf(RdmaInbox inbox) {
    return requireNonNull(inbox, "inbox").id();
  }

  private static long nanosOf(Duration timeout) {
    Action.checkTimeout(timeout);
    return (timeout.compareTo(LONGEST_TIMEOUT) > 0 ? LONGEST_TIMEOUT : timeout).toNanos();
  }

  /** The number that comes back in the result; zero by default. */
  public final long tag() {
    return tag;
  }

  /**
   * How long the operation may take from its submission; 30 seconds by default. A part of a batch
   * or sequence has the time of the whole, or less if it was given a timeout, which counts from its
   * start.
   */
  public final Duration timeout() {
    return timeoutNanos == 0 ? DEFAULT_TIMEOUT : Duration.ofNanos(timeoutNanos);
  }

  /** The same operation with another {@link #tag()}. */
  public abstract RdmaOp withTag(long tag);

  /** The same operation with another {@link #timeout()}, which must be positive. */
  public abstract RdmaOp withTimeout(Duration timeout);

  /**
   * Reads what {@link #toBytes()} wrote.
   *
   * @throws IllegalArgumentException if the bytes are anything else
   */
  public static RdmaOp fromBytes(byte[] bytes) {
    return ValueBytes.read(RdmaOp.class, bytes);
  }

  /** Bytes that every later version of Remora can read. */
  public final byte[] toBytes() {
    return ValueBytes.write(RdmaOp.class, this);
  }

  final Object writeReplace() {
    return new SerialForm("operation", toBytes());
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof RdmaOp that
        && action.equals(that.action)
        && tag == that.tag
        && timeoutNanos == that.timeoutNanos;
  }

  @Override
  public final int hashCode() {
    return Objects.hash(action, tag, timeoutNanos);
  }

  @Override
  public final String toString() {
    return action + " (tag " + tag + ", timeout " + timeout() + ")";
  }

  /** See {@link RdmaOp#put(RdmaBuffer, RdmaBuffer)}. */
  public static final class Put extends RdmaOp {
    private Put(Action action, long tag, long timeoutNanos) {
      super(action, tag, timeoutNanos);
    }

    /**
     * The same put, which then brings the inbox one arrival with this immediate and no bytes. The
     * inbox must be on the target's node.
     */
    public Put notifying(RdmaInbox inbox, int immediate) {
      var notice = new Action.Notice(idOf(inbox), immediate);
      return new Put(action.withNotice(notice), tag(), timeoutNanos);
    }

    @Override
    public Put withTag(long tag) {
      return new Put(action, tag, timeoutNanos);
    }

    @Override
    public Put withTimeout(Duration timeout) {
      return new Put(action, tag(), nanosOf(timeout));
    }
  }

  /** See {@link RdmaOp#get(RdmaBuffer, RdmaBuffer)}. */
  public static final class Get extends RdmaOp {
    private Get(Action action, long tag, long timeoutNanos) {
      super(action, tag, timeoutNanos);
    }

    @Override
    public Get withTag(long tag) {
      return new Get(action, tag, timeoutNanos);
    }

    @Override
    public Get withTimeout(Duration timeout) {
      return new Get(action, tag(), nanosOf(timeout));
    }
  }

  /** See {@link RdmaOp#send}. */
  public static final class Send extends RdmaOp {
    private Send(Action action, long tag, long timeoutNanos) {
      super(action, tag, timeoutNanos);
    }

    /** The same send, with 32 bits that its arrival brings beside the bytes. */
    public Send withImmediate(int immediate) {
      var send = (Action.Send) action;
      return new Send(
          new Action.Send(send.source(), send.inbox(), OptionalInt.of(immediate)),
          tag(),
          timeoutNanos);
    }

    @Override
    public Send withTag(long tag) {
      return new Send(action, tag, timeoutNanos);
    }

    @Override
    public Send withTimeout(Duration timeout) {
      return new Send(action, tag(), nanosOf(timeout));
    }
  }

  /** Any kind without methods of its own. The class's name is a serializer manifest. */
  static final class Other extends RdmaOp {
    private Other(Action action, long tag, long timeoutNanos) {
      super(action, tag, timeoutNanos);
    }

    @Override
    public Other withTag(long tag) {
      return new Other(action, tag, timeoutNanos);
    }

    @Override
    public Other withTimeout(Duration timeout) {
      return new Other(action, tag(), nanosOf(timeout));
    }
  }
}
