package dev.remora.internal.peer;

import dev.remora.internal.device.DeviceRef;
import dev.remora.internal.device.Devices;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.memory.Pieces;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.Verb;
import java.lang.foreign.Arena;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.Done;
import org.jspecify.annotations.Nullable;

/**
 * The read that follows each put to a region that is placed on another NIC than its node's main
 * one.
 *
 * <p>A NIC acknowledges a write before the bytes have crossed its host's PCIe bus, so what comes
 * next through another NIC, such as a signal, can overtake them. A read cannot pass the writes
 * before it on the same queue pair, so its result proves that they have landed. Thread-safe.
 */
final class ReadBack {
  private record Landing(DeviceRef device, Grant grant, Releasable registration) {}

  private volatile @Nullable Landing landing;

  /** Registers the byte that the reads land in, once. Runs in the actor of {@code device}. */
  void prepare(DeviceRef ref, Device device) {
    if (landing == null && device.transport().equals(Devices.VERBS)) {
      // In a table of its own, so that no handle can name it.
      Grant grant = new GrantTable().add(Arena.ofAuto().allocate(1));
      landing = new Landing(ref, grant, device.register(grant));
    }
  }

  /** The read that must follow an order that has run on that transport, or null if none must. */
  @Nullable Order after(Order done, String transport) {
    Landing into = landing;
    if (into == null
        || done.verb() != Verb.WRITE
        || done.pieces().bytes() == 0
        || !transport.equals(Devices.VERBS)) {
      return null;
    }
    // A NIC may answer a read of zero bytes without using the bus.
    return Order.move(Verb.READ, new Pieces.Range(into.grant, 0, 0, 1), done.remote());
  }

  /** To be called when the route has no link and will get none. */
  CompletableFuture<Done> release() {
    Landing into = landing;
    return into == null ? Stages.done() : into.device.release(into.registration);
  }
}
