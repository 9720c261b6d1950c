package dev.remora.internal.benchmarks;

import dev.remora.internal.benchmarks.pair.Operation;
import java.util.Locale;

/**
 * One line of the results.
 *
 * @param size the bytes of an operation, or of a row
 * @param window the messages or futures in flight
 * @param batch the operations in each message
 */
public record Case(
    Operation operation, long size, int window, int batch, Caller caller, Conditions conditions) {

  /** The rows of each {@code getRows}. */
  public static final int ROWS = 10_000;

  /** Who submits the operations. */
  public enum Caller {
    /** An actor on Remora's dispatcher, by messages to the manager. */
    REMORA,
    /** An actor on the default dispatcher, by messages to the manager. */
    DEFAULT,
    /** A plain thread, which calls {@code put} or {@code get} and joins the futures. */
    FUTURES;

    public String dispatcher() {
      return switch (this) {
        case REMORA -> "remora.dispatcher";
        case DEFAULT -> "pekko.actor.default-dispatcher";
        case FUTURES -> throw new IllegalStateException("futures are submitted by no actor");
      };
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public static Case of(Operation operation, long size, int window) {
    return new Case(operation, size, window, 1, Caller.REMORA, Conditions.NONE);
  }

  public Case inBatchesOf(int count) {
    return new Case(operation, size, window, count, caller, conditions);
  }

  public Case from(Caller other) {
    return new Case(operation, size, window, batch, other, conditions);
  }

  public Case under(Conditions others) {
    return new Case(operation, size, window, batch, caller, others);
  }

  public boolean usesFutures() {
    return caller == Caller.FUTURES;
  }

  /** The operations, or the rows, that each message stands for. */
  public int perMessage() {
    return operation == Operation.ROWS ? ROWS : batch;
  }

  /** The size of each of its two regions. */
  public long regionBytes() {
    return size > Long.MAX_VALUE / perMessage() ? Long.MAX_VALUE : size * perMessage();
  }
}
