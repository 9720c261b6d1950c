package dev.remora.internal.verbs;

import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.verbs.core.Context;
import dev.remora.internal.verbs.core.DeviceList;
import dev.remora.internal.verbs.core.GidSlot;
import dev.remora.internal.verbs.core.PortState;
import dev.remora.internal.verbs.discovery.NicRanking;
import dev.remora.internal.verbs.discovery.Sysfs;
import dev.remora.internal.verbs.raw.Libibverbs;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Lists this machine's RDMA devices, whether or not a node has opened them. Its methods block. */
public final class Inventory {

  private Inventory() {}

  /** Why libibverbs cannot be used and what to do about it, or null if it can. */
  public static @Nullable String libraryProblem() {
    return Libibverbs.problem();
  }

  /** Empty without the library, or without RDMA in the kernel. */
  public static List<DeviceInfo> list() {
    if (libraryProblem() != null) {
      return List.of();
    }
    try (var devices = new DeviceList()) {
      return devices.entries().stream().map(device -> describe(device, Sysfs.HOST)).toList();
    } catch (TransportException noKernelSupport) {
      return List.of();
    }
  }

  /**
   * Of these devices, the one that a {@code gpu:N} selector prefers for the GPU at that address.
   */
  public static Optional<String> nearestTo(String busId, List<String> names) {
    return new NicRanking(Sysfs.HOST, 0, _ -> busId).nearest(0, names).stream().findFirst();
  }

  static DeviceInfo describe(DeviceList.Entry device, Sysfs sysfs) {
    OptionalInt node = sysfs.numaNodeOfNic(device.name());
    try (var context = new Context(device)) {
      List<PortInfo> ports =
          IntStream.rangeClosed(1, context.limits().ports())
              .mapToObj(number -> describePort(context, number, sysfs))
              .toList();
      return context.queryDevice(attr -> DeviceInfo.of(device.name(), node, attr, ports));
    } catch (TransportException unreadable) {
      return DeviceInfo.unreadable(device.name(), node, unreadable.getMessage());
    }
  }

  private static PortInfo describePort(Context context, int number, Sysfs sysfs) {
    return context.queryPort(
        number,
        attr -> {
          PortState state = PortState.of(attr);
          return PortInfo.of(
              number,
              attr,
              sysfs.speed(context.name(), number).orElse(state.speed()),
              GidSlot.all(state.gidSlots(), index -> context.gid(number, index)));
        });
  }
}
