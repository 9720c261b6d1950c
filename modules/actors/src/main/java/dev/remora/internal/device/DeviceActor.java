package dev.remora.internal.device;

import dev.remora.internal.runtime.Actor;
import dev.remora.internal.runtime.Asking;
import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Device;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Owns one device, and makes every call on it, its registrations and its passive ends. */
final class DeviceActor extends Actor<DeviceActor.Command> {
  private static final Logger LOG = LoggerFactory.getLogger(DeviceActor.class);

  sealed interface Command {}

  /** Makes a call on the device. An exception fails the reply and nothing else. */
  record Call<T>(Function<Device, T> call, CompletableFuture<T> reply) implements Command, Asking {}

  /** Releases something of the device's, and tries again until that is complete. */
  record Release(Releasable resource, CompletableFuture<Done> reply) implements Command {}

  private final Device device;
  private final ReleaseRetries retries;

  private DeviceActor(ActorContext<Command> context, Device device) {
    super(context);
    this.device = device;
    this.retries = new ReleaseRetries(mailbox);
    device.watch(
        () -> mailbox.execute(() -> device.serviceEvents().forEach(line -> LOG.warn("{}", line))));
  }

  static Behavior<Command> create(Device device) {
    return Behaviors.setup(context -> new DeviceActor(context, device));
  }

  @Override
  protected void onMessage(Command message) {
    switch (message) {
      case Call<?> call -> onCall(call);
      case Release(var resource, var reply) -> retries.release(resource, reply);
    }
  }

  private <T> void onCall(Call<T> call) {
    try {
      call.reply.complete(call.call.apply(device));
    } catch (TransportException e) {
      call.reply.completeExceptionally(e);
    }
  }

  @Override
  protected void onStop() {
    device.close();
  }
}
