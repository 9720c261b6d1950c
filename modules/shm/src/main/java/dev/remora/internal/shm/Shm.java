package dev.remora.internal.shm;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;

/** What all parts of the shared-memory device report alike. */
final class Shm {
  static final String TRANSPORT = "shm";

  private Shm() {}

  static TransportException shutDown() {
    return new TransportException(Fault.SHUT_DOWN, "the shared-memory device is closed");
  }
}
