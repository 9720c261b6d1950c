package dev.remora.internal.verbs.core;

import static dev.remora.internal.verbs.raw.Constants.ENODATA;
import static dev.remora.internal.verbs.raw.Constants.IBV_ATOMIC_NONE;

import dev.remora.internal.transport.os.Errno;
import dev.remora.internal.verbs.raw.DataPath;
import dev.remora.internal.verbs.raw.DeviceVerbs;
import dev.remora.internal.verbs.raw.IbvDeviceAttr;
import dev.remora.internal.verbs.raw.IbvGidEntry;
import dev.remora.internal.verbs.raw.IbvPortAttr;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An open {@code ibv_context}, and its queries. */
public final class Context extends Resource {
  /**
   * The device's limits.
   *
   * @param ranges scatter entries in a request, be it a read
   * @param completions entries in a completion queue
   */
  public record Limits(
      int ports,
      long regionBytes,
      int queueDepth,
      int outstandingReads,
      int ranges,
      int completions,
      boolean atomics) {}

  private final String name;
  private final long address;
  private final DataPath dataPath;

  public Context(DeviceList.Entry device) {
    name = device.name();
    address =
        Calls.create(
            "ibv_open_device(" + name + ")",
            errno -> DeviceVerbs.openDevice(errno, device.address()));
    dataPath = new DataPath(address);
  }

  public String name() {
    return name;
  }

  public long address() {
    return address;
  }

  public DataPath dataPath() {
    return dataPath;
  }

  public Limits limits() {
    return queryDevice(Context::limitsOf);
  }

  /** {@code read} gets an {@code ibv_device_attr}, which it must not keep. */
  public <T> T queryDevice(Function<MemorySegment, T> read) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment attr = IbvDeviceAttr.TYPE.allocate(arena);
      Calls.check("ibv_query_device(" + name + ")", DeviceVerbs.queryDevice(address, attr));
      return read.apply(attr);
    }
  }

  private static Limits limitsOf(MemorySegment attr) {
    long unsignedRegionBytes = IbvDeviceAttr.MAX_MR_SIZE.get(attr);
    int ranges = IbvDeviceAttr.MAX_SGE.get(attr);
    // Zero if the driver has no limit of its own for reads.
    int readRanges = IbvDeviceAttr.MAX_SGE_RD.get(attr);

    return new Limits(
        IbvDeviceAttr.PHYS_PORT_CNT.get(attr),
        unsignedRegionBytes < 0 ? Long.MAX_VALUE : unsignedRegionBytes,
        Math.min(IbvDeviceAttr.MAX_QP_WR.get(attr), IbvDeviceAttr.MAX_CQE.get(attr)),
        Math.min(
            IbvDeviceAttr.MAX_QP_RD_ATOM.get(attr), IbvDeviceAttr.MAX_QP_INIT_RD_ATOM.get(attr)),
        readRanges > 0 ? Math.min(ranges, readRanges) : ranges,
        IbvDeviceAttr.MAX_CQE.get(attr),
        IbvDeviceAttr.ATOMIC_CAP.get(attr) != IBV_ATOMIC_NONE);
  }

  PortState port(int number) {
    return queryPort(number, PortState::of);
  }

  /** {@code read} gets an {@code ibv_port_attr}, which it must not keep. */
  public <T> T queryPort(int number, Function<MemorySegment, T> read) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment attr = IbvPortAttr.TYPE.allocate(arena);
      Calls.check(
          "ibv_query_port(%s, port %d)".formatted(name, number),
          DeviceVerbs.queryPort(address, (byte) number, attr));
      return read.apply(attr);
    }
  }

  /** The GID in one slot of a port's table, or null if the slot is empty. */
  public @Nullable Gid gid(int port, int index) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment entry = IbvGidEntry.TYPE.allocate(arena);
      int error = DeviceVerbs.queryGid(address, port, index, entry, 0, entry.byteSize());
      // Where the library falls back on sysfs, a slot of another network namespace cannot be read.
      if (error == ENODATA || error == Errno.EINVAL) {
        return null;
      }
      Calls.check("ibv_query_gid_ex(%s, port %d, index %d)".formatted(name, port, index), error);
      Gid gid = Gid.of(entry);
      return gid.isZero() ? null : gid;
    }
  }

  @Override
  protected void destroy() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment errno = Errno.newState(arena);
      if (DeviceVerbs.closeDevice(errno, address) != 0) {
        Calls.warnIfFailed("ibv_close_device(" + name + ")", Errno.of(errno));
      }
    }
  }
}
