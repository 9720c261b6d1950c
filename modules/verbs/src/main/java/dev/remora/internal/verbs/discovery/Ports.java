package dev.remora.internal.verbs.discovery;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.verbs.core.Context;
import dev.remora.internal.verbs.core.NicSettings;
import dev.remora.internal.verbs.core.Port;
import dev.remora.internal.verbs.core.Speed;
import java.util.ArrayList;
import java.util.List;

/** Chooses among the ports of a device. */
public final class Ports {
  private Ports() {}

  /** The port that the settings name, or the fastest that is usable. Throws if there is none. */
  public static Port choose(Context context, NicSettings settings) {
    int ports = context.limits().ports();
    List<String> problems = new ArrayList<>();
    Port fastest = null;
    int mostMegabits = -1;
    boolean addressed = false;
    for (int number = 1; number <= ports; number++) {
      if (settings.port() == 0 || settings.port() == number) {
        try {
          Port port = new Port(context, number, settings);
          Port.Address address = port.address();
          boolean hasAddress = !address.slot().gid().isProvisional();
          Speed reported = address.state().speed();
          int megabits = Sysfs.HOST.speed(context.name(), number).orElse(reported).megabits();
          if (fastest == null || (hasAddress == addressed ? megabits > mostMegabits : hasAddress)) {
            addressed = hasAddress;
            fastest = port;
            mostMegabits = megabits;
          }
        } catch (TransportException unusable) {
          problems.add(unusable.getMessage());
        }
      }
    }
    if (fastest != null) {
      return fastest;
    }
    throw new TransportException(
        Fault.UNREACHABLE,
        problems.isEmpty()
            ? "%s has no port %d, but %d counted from 1; name one of them, or set remora.verbs.port = auto"
                .formatted(context.name(), settings.port(), ports)
            : String.join("; ", problems));
  }
}
