package dev.remora.internal.model;

import dev.remora.internal.transport.spi.Verb;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The content of an {@code RdmaOp}, without its tag and timeout. {@code toString} stays short for
 * an action of any size.
 */
public sealed interface Action {
  /** The notice of a notifying put, or null. */
  default @Nullable Notice notice() {
    return null;
  }

  /** The same put with another notice, or with none. */
  default Action withNotice(@Nullable Notice notice) {
    return switch (this) {
      case Move it -> new Move(it.kind, it.source, it.target, notice);
      case Gather it -> new Gather(it.sources, it.target, notice);
      default -> throw new IllegalStateException(this + " is no put");
    };
  }

  /** Says which node runs a move. */
  enum Kind {
    PUT,
    GET,
    COPY;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** What an inbox is told after a put's last byte. */
  record Notice(InboxId inbox, int immediate) {}

  /** A put, get or copy of one range. */
  record Move(Kind kind, Handle source, Handle target, @Nullable Notice notice) implements Action {
    @Override
    public String toString() {
      return kind.label() + " from " + source + " to " + target;
    }
  }

  /** A put from many ranges. */
  record Gather(List<Handle> sources, Handle target, @Nullable Notice notice) implements Action {
    @Override
    public String toString() {
      return "put from " + sources.size() + " buffers to " + target;
    }
  }

  /** A get to many ranges. */
  record Scatter(Handle source, List<Handle> targets) implements Action {
    @Override
    public String toString() {
      return "get from " + source + " to " + targets.size() + " buffers";
    }
  }

  /** A get of equal rows, packed if there are no target offsets. */
  @SuppressWarnings("ArrayRecordComponent") // The arrays are private copies, compared by value.
  record Rows(
      Handle source, long[] offsets, int rowSize, Handle target, long @Nullable [] targetOffsets)
      implements Action {
    public Rows {
      if (rowSize < 0) {
        throw new IllegalArgumentException("a row cannot have " + rowSize + " bytes");
      }
      if (targetOffsets != null && targetOffsets.length != offsets.length) {
        throw new IllegalArgumentException(
            "there are %d offsets, but %d target offsets"
                .formatted(offsets.length, targetOffsets.length));
      }
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Rows that
          && source.equals(that.source)
          && target.equals(that.target)
          && rowSize == that.rowSize
          && Arrays.equals(offsets, that.offsets)
          && Arrays.equals(targetOffsets, that.targetOffsets);
    }

    @Override
    public int hashCode() {
      return Objects.hash(
          source, target, rowSize, Arrays.hashCode(offsets), Arrays.hashCode(targetOffsets));
    }

    @Override
    public String toString() {
      return "get of %d rows of %d bytes from %s to %s"
          .formatted(offsets.length, rowSize, source, target);
    }
  }

  /** A put of one source to many targets, which pass it on to each other. */
  record Broadcast(Handle source, List<Handle> targets) implements Action {
    @Override
    public String toString() {
      return "broadcast from " + source + " to " + targets.size() + " buffers";
    }
  }

  /** A fetch-and-add or a compare-and-swap. */
  record Atomic(Verb verb, Handle word, long operand, long update) implements Action {
    @Override
    public String toString() {
      return (verb == Verb.FETCH_ADD ? "fetchAdd on " : "compareSwap on ") + word;
    }
  }

  /** A send, or without a source a signal. */
  record Send(@Nullable Handle source, InboxId inbox, OptionalInt immediate) implements Action {
    @Override
    public String toString() {
      return (source == null ? "signal" : "send from " + source) + " to " + inbox;
    }
  }

  /** A wait for arrivals. */
  record Await(InboxId inbox, long total) implements Action {
    @Override
    public String toString() {
      return "wait for " + total + " arrivals at " + inbox;
    }
  }

  /**
   * A sequence or a batch.
   *
   * @param parts the public operations, which {@code RdmaInternals.partsOf} returns with their type
   * @param size the operations in it at all levels, itself included
   */
  record Group(boolean ordered, List<?> parts, int size, int depth) implements Action {
    private static final int MAX_SIZE = 1 << 20;
    private static final int MAX_DEPTH = 16;

    public static <T> Group of(boolean ordered, List<T> parts, Function<T, Action> actionOf) {
      long size = 1;
      int depth = 1;
      for (T part : parts) {
        if (actionOf.apply(part) instanceof Group inner) {
          size += inner.size;
          depth = Math.max(depth, inner.depth + 1);
        } else {
          size++;
        }
      }
      if (size - 1 > MAX_SIZE || depth > MAX_DEPTH) {
        throw new IllegalArgumentException(
            "a batch or sequence may hold %d operations in %d levels, but this has %d in %d; split it"
                .formatted(MAX_SIZE, MAX_DEPTH, size - 1, depth));
      }
      return new Group(ordered, parts, (int) size, depth);
    }

    @Override
    public String toString() {
      return (ordered ? "sequence of " : "batch of ") + parts.size() + " operations";
    }
  }

  static void checkTimeout(Duration timeout) {
    if (!timeout.isPositive()) {
      throw new IllegalArgumentException("a timeout must be positive, but it is " + timeout);
    }
  }
}
