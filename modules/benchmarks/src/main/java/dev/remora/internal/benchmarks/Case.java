package dev.remora.internal.benchmarks;

import dev.remora.internal.benchmarks.pair.Operation;
import java.util.Locale;

/**
 * One line of the results.
 *
 * @param size the bytes of an operation, or of a row
 * @param window the messages in flight
 * @param batch the operations in each message
 * @param regions how many other regions each node holds meanwhile
 * @param besideBytes the size of puts that run to the same node all the while; zero for none
 */
public record Case(
    Operation operation,
    long size,
    int window,
    int batch,
    Caller caller,
    int regions,
    long besideBytes) {
  /** The rows of each {@code getRows}. */
  public static final int ROWS = 10_000;

  /** Where the actor runs that submits the operations. */
  public enum Caller {
    REMORA("remora.dispatcher"),
    DEFAULT("pekko.actor.default-dispatcher");

    public final String dispatcher;

    Caller(String dispatcher) {
      this.dispatcher = dispatcher;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public static Case of(Operation operation, long size, int window) {
    return new Case(operation, size, window, 1, Caller.REMORA, 0, 0);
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
