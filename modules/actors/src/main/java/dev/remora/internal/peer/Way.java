package dev.remora.internal.peer;

import dev.remora.internal.device.Devices;
import dev.remora.internal.transport.memory.NicPair;

/**
 * One way to connect a path.
 *
 * @param rail the rail that it belongs to, or {@link #NO_RAIL}
 */
record Way(String transport, int rail, NicPair nics) {
  static final int NO_RAIL = -1;

  static Way of(String transport, int rail) {
    return new Way(transport, rail, NicPair.MAIN);
  }

  boolean isVerbs() {
    return transport.equals(Devices.VERBS);
  }
}
