package dev.remora.internal.device;

import dev.remora.internal.runtime.Dispatchers;
import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.memory.Allocator;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.PendingLink;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.ActorContext;

/** The way to an open device: calls go through the mailbox of the actor that owns it. */
public final class DeviceRef {
  private final ActorRef<DeviceActor.Command> actor;
  private final String transport;
  private final boolean allocates;

  DeviceRef(ActorContext<?> parent, Device device, String name) {
    transport = device.transport();
    allocates = device instanceof Allocator;
    actor = parent.spawn(DeviceActor.create(device), "device-" + name, Dispatchers.CONTROL);
  }

  public String transport() {
    return transport;
  }

  /** Whether the device is an {@link Allocator}. */
  public boolean allocates() {
    return allocates;
  }

  /** Makes a call in the device's actor, on whose thread the stage completes. */
  public <T> CompletableFuture<T> call(Function<Device, T> call) {
    var reply = new CompletableFuture<T>();
    actor.tell(new DeviceActor.Call<>(call, reply));
    return reply;
  }

  /** Makes a call whose outcome nobody needs. */
  public void tell(Consumer<Device> call) {
    var _ =
        call(
            device -> {
              call.accept(device);
              return Done.done();
            });
  }

  /** Releases something of the device's. It never fails, but may stay pending. */
  public CompletableFuture<Done> release(Releasable resource) {
    var reply = new CompletableFuture<Done>();
    actor.tell(new DeviceActor.Release(resource, reply));
    return reply;
  }

  /** Closes a half-made connection. */
  public void discard(PendingLink pending) {
    var _ =
        release(
            () -> {
              pending.close();
              return true;
            });
  }
}
