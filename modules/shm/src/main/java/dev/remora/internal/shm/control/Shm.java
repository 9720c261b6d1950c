package dev.remora.internal.shm.control;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;

/** What all parts of the shared-memory device report alike. */
public final class Shm {
  public static final String TRANSPORT = "shm";

  private Shm() {}

  public static TransportException shutDown() {
    return new TransportException(Fault.SHUT_DOWN, "the shared-memory device is closed");
  }
}
