package dev.remora.internal.device;

import dev.remora.internal.model.PathId;
import dev.remora.internal.runtime.Actor;
import dev.remora.internal.runtime.Asking;
import dev.remora.internal.runtime.Clock;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Allocator;
import dev.remora.internal.transport.memory.Block;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.Carrier;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.transport.spi.Pending;
import java.lang.foreign.Arena;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.Done;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Owns one device, and makes every call on the device and on its registrations, pending connections
 * and passive ends. The actor's parent closes the device, after all links and channels.
 */
final class DeviceActor extends Actor<DeviceActor.Command> {
  private static final Logger LOG = LoggerFactory.getLogger(DeviceActor.class);

  /** {@link DeviceRef} says what each does. A refusal fails the reply and nothing else. */
  sealed interface Command {}

  record Allocate(long size, CompletableFuture<Block> reply) implements Command, Asking {}

  record Register(Grant grant, CompletableFuture<Releasable> reply) implements Command, Asking {}

  record Bar(Grant grant) implements Command {}

  record Dial(PathId path, int poller, int rail, CompletableFuture<DeviceRef.Dialed> reply)
      implements Command, Asking {}

  @SuppressWarnings("ArrayRecordComponent") // The array is never changed or compared.
  record Connect(Pending<?> pending, byte[] answer, CompletableFuture<Carrier> reply)
      implements Command, Asking {}

  record AskReadBackTarget(int nic, CompletableFuture<Grant> reply) implements Command, Asking {}

  record Discard(Pending<?> pending) implements Command {}

  @SuppressWarnings("ArrayRecordComponent") // The array is never changed or compared.
  record Accept(byte[] offer, CompletableFuture<DeviceRef.AcceptedLink> reply)
      implements Command, Asking {}

  @SuppressWarnings("ArrayRecordComponent") // The array is never changed or compared.
  record AcceptChannel(byte[] offer, int poller, CompletableFuture<AcceptedChannel> reply)
      implements Command, Asking {}

  record AskState(PassiveEnd end, CompletableFuture<String> reply) implements Command, Asking {}

  record Release(Releasable resource, CompletableFuture<Done> reply) implements Command {}

  private record EventsDue() implements Command, DeadLetterSuppression {}

  private final Device device;
  private final ReleaseRetries retries;
  private @Nullable Grant readBackTarget;

  private DeviceActor(ActorContext<Command> context, Clock clock, Device device) {
    super(context, clock);
    this.device = device;
    retries = new ReleaseRetries(mailbox);
    ActorRef<Command> self = context.getSelf();
    device.watch(() -> self.tell(new EventsDue()));
  }

  static Behavior<Command> create(Clock clock, Device device) {
    return Behaviors.setup(context -> new DeviceActor(context, clock, device));
  }

  @Override
  protected void onMessage(Command message) {
    try {
      handle(message);
    } catch (TransportException refusal) {
      if (!(message instanceof Asking asking)) {
        throw refusal;
      }
      asking.reply().completeExceptionally(refusal);
    }
  }

  private void handle(Command message) {
    switch (message) {
      case Allocate it -> it.reply.complete(((Allocator) device).allocate(it.size));
      case Register it -> it.reply.complete(device.register(it.grant));
      case Bar it -> device.bar(it.grant);
      case Dial it -> it.reply.complete(dial(it.path, it.poller, it.rail));
      case Connect it ->
          Stages.answer(
              it.reply,
              () ->
                  it.pending
                      .connect(it.answer)
                      .<Carrier>thenApply(made -> made)
                      .toCompletableFuture());
      case AskReadBackTarget it -> it.reply.complete(readBackTarget(it.nic));
      case Discard it -> it.pending.close();
      case Accept it -> {
        PassiveEnd end = device.accept(it.offer);
        it.reply.complete(new DeviceRef.AcceptedLink(end, end.answer()));
      }
      case AcceptChannel it -> it.reply.complete(device.acceptChannel(it.offer, it.poller));
      case AskState it -> it.reply.complete(it.end.state());
      case Release it -> retries.release(it.resource, it.reply);
      case EventsDue _ -> device.serviceEvents().forEach(line -> LOG.warn("{}", line));
    }
  }

  private DeviceRef.Dialed dial(PathId path, int poller, int rail) {

    Pending<?> pending =
        path.hasChannel() ? device.dialChannel(poller, rail) : device.dial(poller, rail);
    return new DeviceRef.Dialed(pending, pending.offer());
  }

  /**
   * The byte that read-backs land in, registered until the device closes. It has a grant table of
   * its own, so no handle can name it.
   */
  private Grant readBackTarget(int nic) {
    if (readBackTarget == null) {
      Grant grant = new GrantTable().add(Arena.ofAuto().allocate(1));
      device.register(nic == 0 ? grant : grant.addCopy(nic));
      readBackTarget = grant;
    }
    return readBackTarget;
  }
}
