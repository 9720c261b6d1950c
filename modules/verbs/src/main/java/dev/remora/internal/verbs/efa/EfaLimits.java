package dev.remora.internal.verbs.efa;

import static dev.remora.internal.verbs.raw.Constants.EFADV_DEVICE_ATTR_CAPS_RDMA_READ;
import static dev.remora.internal.verbs.raw.Constants.EFADV_DEVICE_ATTR_CAPS_RDMA_WRITE;
import static dev.remora.internal.verbs.raw.Constants.EOPNOTSUPP;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.verbs.channel.PacketBuffers;
import dev.remora.internal.verbs.core.Calls;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.core.Undo;
import dev.remora.internal.verbs.core.WatchedQueue;
import dev.remora.internal.verbs.raw.EfadvDeviceAttr;
import dev.remora.internal.verbs.raw.Libefa;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The limits of an EFA device.
 *
 * @param rdmaBytes the most bytes of one read or write
 */
public record EfaLimits(int sendDepth, long rdmaBytes) {

  /**
   * Null for a device of another kind. Throws, with cause and fix, for an EFA that cannot serve.
   */
  public static @Nullable EfaLimits of(Nic nic) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment attr = EfadvDeviceAttr.TYPE.allocate(arena);
      int error = Libefa.queryDevice(nic.context().address(), attr);
      if (error == EOPNOTSUPP) {
        return null;
      }
      Calls.check("efadv_query_device(" + nic.context().name() + ")", error);
      requireRdma(nic, EfadvDeviceAttr.DEVICE_CAPS.get(attr));
      var limits =
          new EfaLimits(
              Math.min(EfadvDeviceAttr.MAX_SQ_WR.get(attr), nic.limits().queueDepth()),
              Integer.toUnsignedLong(EfadvDeviceAttr.MAX_RDMA_SIZE.get(attr)));
      PacketBuffers buffers = SrdConnector.BUFFERS;
      if (limits.sendDepth < buffers.sends()
          || EfadvDeviceAttr.MAX_RQ_WR.get(attr) < buffers.receives()
          || limits.rdmaBytes == 0
          || nic.port().address().state().maxMessageBytes() < buffers.packetBytes()) {
        throw unfit(
            nic,
            "has too little room for %d messages of %d bytes"
                .formatted(buffers.receives(), buffers.packetBytes()),
            "use another instance type");
      }
      requireCompletionEvents(nic);
      return limits;
    }
  }

  private static void requireRdma(Nic nic, int capabilities) {
    if ((capabilities & EFADV_DEVICE_ATTR_CAPS_RDMA_READ) == 0) {
      throw unfit(nic, "lacks RDMA read", "use an instance type that has RDMA read and write");
    }
    if ((capabilities & EFADV_DEVICE_ATTR_CAPS_RDMA_WRITE) == 0) {
      throw unfit(
          nic,
          "lacks RDMA write",
          "use an instance type that has it, with a current efa driver and rdma-core");
    }
  }

  /** Older drivers refuse a completion queue with a channel, and without one a link must spin. */
  private static void requireCompletionEvents(Nic nic) {
    try (var undo = new Undo()) {
      WatchedQueue.create(nic, 1, undo);
    } catch (TransportException e) {
      throw unfit(
          nic, "gives no completion events (" + e.getMessage() + ")", "update its efa driver");
    }
  }

  private static TransportException unfit(Nic nic, String cause, String fix) {
    return new TransportException(
        Fault.UNSUPPORTED,
        "the EFA device %s %s; %s, or use another transport"
            .formatted(nic.context().name(), cause, fix));
  }
}
