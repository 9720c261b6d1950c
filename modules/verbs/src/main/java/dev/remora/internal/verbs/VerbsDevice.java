package dev.remora.internal.verbs;

import dev.remora.internal.transport.Availability;

/** One port of an RDMA NIC. */
public final class VerbsDevice {
  private VerbsDevice() {}

  /** Opens the device that the settings name, or says why there is none. */
  public static Availability open(VerbsSettings settings) {
    return new Availability.Missing("this build has no binding to libibverbs");
  }
}
