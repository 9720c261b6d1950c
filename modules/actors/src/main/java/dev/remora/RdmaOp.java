package dev.remora;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import dev.remora.internal.value.Move;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An operation on remote memory: an immutable, serializable value that any node can submit.
 *
 * <p>The source always comes first. All of the source is moved, to the start of the target, which
 * may be larger. Operations are not ordered. Later versions add subclasses.
 */
@JsonSerialize(converter = OpForm.Writer.class)
@JsonDeserialize(converter = OpForm.Reader.class)
public abstract sealed class RdmaOp {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration LONGEST_TIMEOUT = Duration.ofDays(36_500);

  final Move move;
  private final long tag;
  private final Duration timeout;

  private RdmaOp(Move move, long tag, Duration timeout) {
    if (!timeout.isPositive()) {
      throw new IllegalArgumentException("a timeout must be positive, but it is " + timeout);
    }
    this.move = move;
    this.tag = tag;
    this.timeout = timeout.compareTo(LONGEST_TIMEOUT) > 0 ? LONGEST_TIMEOUT : timeout;
  }

  /** An RDMA write, which the source's node runs. */
  public static Put put(RdmaBuffer source, RdmaBuffer target) {
    return new Put(move(Move.Kind.PUT, source, target), 0, DEFAULT_TIMEOUT);
  }

  /** An RDMA read, which the target's node runs. */
  public static Get get(RdmaBuffer source, RdmaBuffer target) {
    return new Get(move(Move.Kind.GET, source, target), 0, DEFAULT_TIMEOUT);
  }

  /** Whichever of put and get the submitting node can run itself, or else a put. */
  public static Copy copy(RdmaBuffer source, RdmaBuffer target) {
    return new Copy(move(Move.Kind.COPY, source, target), 0, DEFAULT_TIMEOUT);
  }

  private static Move move(Move.Kind kind, RdmaBuffer source, RdmaBuffer target) {
    return new Move(
        kind, requireNonNull(source, "source").handle(), requireNonNull(target, "target").handle());
  }

  /** The number that comes back in the result; zero by default. */
  public final long tag() {
    return tag;
  }

  /** How long the operation may take from its submission; 30 seconds by default. */
  public final Duration timeout() {
    return timeout;
  }

  /** The same operation with another {@link #tag()}. */
  public abstract RdmaOp withTag(long tag);

  /** The same operation with another {@link #timeout()}, which must be positive. */
  public abstract RdmaOp withTimeout(Duration timeout);

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof RdmaOp that
        && move.equals(that.move)
        && tag == that.tag
        && timeout.equals(that.timeout);
  }

  @Override
  public final int hashCode() {
    return Objects.hash(move, tag, timeout);
  }

  @Override
  public final String toString() {
    return move + " (tag " + tag + ", timeout " + timeout + ")";
  }

  /** See {@link RdmaOp#put}. */
  public static final class Put extends RdmaOp {
    private Put(Move move, long tag, Duration timeout) {
      super(move, tag, timeout);
    }

    @Override
    public Put withTag(long tag) {
      return new Put(move, tag, timeout());
    }

    @Override
    public Put withTimeout(Duration timeout) {
      return new Put(move, tag(), timeout);
    }
  }

  /** See {@link RdmaOp#get}. */
  public static final class Get extends RdmaOp {
    private Get(Move move, long tag, Duration timeout) {
      super(move, tag, timeout);
    }

    @Override
    public Get withTag(long tag) {
      return new Get(move, tag, timeout());
    }

    @Override
    public Get withTimeout(Duration timeout) {
      return new Get(move, tag(), timeout);
    }
  }

  /** See {@link RdmaOp#copy}. */
  public static final class Copy extends RdmaOp {
    private Copy(Move move, long tag, Duration timeout) {
      super(move, tag, timeout);
    }

    @Override
    public Copy withTag(long tag) {
      return new Copy(move, tag, timeout());
    }

    @Override
    public Copy withTimeout(Duration timeout) {
      return new Copy(move, tag(), timeout);
    }
  }
}
