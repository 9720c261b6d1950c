package dev.remora.internal.verbs.core;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.os.Libc;
import dev.remora.internal.verbs.raw.DeviceVerbs;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;

/** The RDMA devices of this machine. Those that were opened stay valid after the list is closed. */
public final class DeviceList implements AutoCloseable {
  /** A device that may be opened while its list is open. */
  public record Entry(String name, long address) {}

  private final long address;
  private final List<Entry> entries = new ArrayList<>();

  public DeviceList() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment count = arena.allocate(ValueLayout.JAVA_INT);
      address =
          Calls.create("ibv_get_device_list", errno -> DeviceVerbs.getDeviceList(errno, count));
      long bytes = ValueLayout.ADDRESS.byteSize() * count.get(ValueLayout.JAVA_INT, 0);
      for (long device :
          MemorySegment.ofAddress(address).reinterpret(bytes).toArray(ValueLayout.JAVA_LONG)) {
        entries.add(new Entry(Libc.string(DeviceVerbs.getDeviceName(device)), device));
      }
    }
  }

  public List<Entry> entries() {
    return List.copyOf(entries);
  }

  public Entry named(String name) {
    return entries.stream()
        .filter(entry -> entry.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new TransportException(Fault.UNREACHABLE, name + " has been removed"));
  }

  @Override
  public void close() {
    DeviceVerbs.freeDeviceList(address);
  }
}
