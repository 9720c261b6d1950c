package dev.remora.internal.transport.base;

import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** A failure whose message is fit for users: it names the cause and, if there is one, the fix. */
public final class TransportException extends RuntimeException {
  private final Fault fault;

  public TransportException(Fault fault, String message) {
    this(fault, message, null);
  }

  public TransportException(Fault fault, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.fault = fault;
  }

  /** Finds the failure inside a future's wrappers; anything unforeseen is a transport error. */
  public static TransportException from(Throwable thrown) {
    Throwable cause = thrown;
    while (cause instanceof CompletionException && cause.getCause() != null) {
      cause = cause.getCause();
    }
    return cause instanceof TransportException known
        ? known
        : new TransportException(Fault.TRANSPORT_ERROR, cause.toString(), cause);
  }

  public Fault fault() {
    return fault;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
