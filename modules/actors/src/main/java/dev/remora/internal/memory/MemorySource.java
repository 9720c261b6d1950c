package dev.remora.internal.memory;

import dev.remora.internal.device.DeviceRef;
import dev.remora.internal.device.Devices;
import dev.remora.internal.device.ReleaseRetries;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.Allocator;
import dev.remora.internal.transport.Block;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.Done;

/** Allocates from the device that has memory of its own, or else from the process's. */
final class MemorySource {
  private final Optional<DeviceRef> device;
  private final ReleaseRetries retries;

  MemorySource(Devices devices, Mailbox mailbox) {
    device = devices.open().values().stream().filter(DeviceRef::allocates).findFirst();
    retries = new ReleaseRetries(mailbox);
  }

  CompletableFuture<Block> allocate(long size) {
    return device.isPresent()
        ? device.get().call(it -> ((Allocator) it).allocate(size))
        : Stages.done().thenApply(_ -> Block.allocatePrivate(size));
  }

  CompletableFuture<Done> free(Block block) {
    if (device.isPresent()) {
      return device.get().release(block);
    }
    var freed = new CompletableFuture<Done>();
    retries.release(block, freed);
    return freed;
  }
}
