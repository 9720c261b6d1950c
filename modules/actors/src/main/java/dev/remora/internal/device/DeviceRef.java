package dev.remora.internal.device;

import static dev.remora.internal.runtime.Stages.ask;

import dev.remora.internal.model.PathId;
import dev.remora.internal.runtime.Clock;
import dev.remora.internal.runtime.Dispatchers;
import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.memory.Allocator;
import dev.remora.internal.transport.memory.Block;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.Carrier;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.transport.spi.Pending;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.ActorContext;

/**
 * A reference to an open device. Each call is a message to the device's actor, on whose thread the
 * stage completes.
 */
public final class DeviceRef {
  /** A connection whose offer is ready to be sent. */
  @SuppressWarnings("ArrayRecordComponent") // The array is never changed or compared.
  public record Dialed(Pending<?> pending, byte[] offer) {}

  /** A passive end, which only the device's actor may call, and its answer. */
  @SuppressWarnings("ArrayRecordComponent") // The array is never changed or compared.
  public record AcceptedLink(PassiveEnd end, byte[] answer) {}

  private final ActorRef<DeviceActor.Command> actor;
  private final String transport;
  private final boolean allocates;

  DeviceRef(ActorContext<?> parent, Clock clock, Device device, String name) {
    transport = device.transport();
    allocates = device instanceof Allocator;
    actor = parent.spawn(DeviceActor.create(clock, device), "device-" + name, Dispatchers.CONTROL);
  }

  public String transport() {
    return transport;
  }

  /** Whether the device has memory of its own to {@link #allocate}. */
  public boolean allocates() {
    return allocates;
  }

  public CompletableFuture<Block> allocate(long size) {
    return ask(actor, reply -> new DeviceActor.Allocate(size, reply));
  }

  /** See {@link Device#register}. */
  public CompletableFuture<Releasable> register(Grant grant) {
    return ask(actor, reply -> new DeviceActor.Register(grant, reply));
  }

  /** See {@link Device#bar}. */
  public void bar(Grant grant) {
    actor.tell(new DeviceActor.Bar(grant));
  }

  /** Starts the link or the channel that a path needs. */
  public CompletableFuture<Dialed> dial(PathId path, int poller, int rail) {
    return ask(actor, reply -> new DeviceActor.Dial(path, poller, rail, reply));
  }

  /** See {@link Pending#connect}. */
  public CompletableFuture<Carrier> connect(Dialed dialed, byte[] answer) {
    return ask(actor, reply -> new DeviceActor.Connect(dialed.pending, answer, reply));
  }

  /** Where the read-backs of this device's links land. {@code nic} is its own number. */
  public CompletableFuture<Grant> readBackTarget(int nic) {
    return ask(actor, reply -> new DeviceActor.AskReadBackTarget(nic, reply));
  }

  /** Closes a connection that will get no answer. */
  public void discard(Dialed dialed) {
    actor.tell(new DeviceActor.Discard(dialed.pending));
  }

  public CompletableFuture<AcceptedLink> accept(byte[] offer) {
    return ask(actor, reply -> new DeviceActor.Accept(offer, reply));
  }

  public CompletableFuture<AcceptedChannel> acceptChannel(byte[] offer, int poller) {
    return ask(actor, reply -> new DeviceActor.AcceptChannel(offer, poller, reply));
  }

  public CompletableFuture<String> stateOf(PassiveEnd end) {
    return ask(actor, reply -> new DeviceActor.AskState(end, reply));
  }

  /**
   * Tries until a resource of the device is released. The stage never fails, but may stay pending.
   */
  public CompletableFuture<Done> release(Releasable resource) {
    return ask(actor, reply -> new DeviceActor.Release(resource, reply));
  }
}
