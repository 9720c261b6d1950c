package dev.remora.internal.peer;

import dev.remora.internal.device.DeviceRef;
import dev.remora.internal.device.Devices;
import dev.remora.internal.model.PathId;
import dev.remora.internal.poller.PeerPaths;
import dev.remora.internal.poller.ReceivePath;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.wire.Protocol;
import dev.remora.internal.wire.Wire;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/**
 * The target's side of the handshake for one of the peer's paths. It lives inside a {@link Peer}.
 *
 * <p>There is one end at a time, whatever its transport: the old one is gone before the new one is
 * made, so nothing that was given up on the old one can land after the new one's work.
 */
final class Inbound {
  /** A device's answer, which comes back through the peer's mailbox. */
  sealed interface Step {}

  private record LinkAccepted(Wire.Connect request, DeviceRef device, DeviceRef.AcceptedLink link)
      implements Step {}

  private record ChannelAccepted(Wire.Connect request, AcceptedChannel channel) implements Step {}

  private record Refused(Wire.Connect request, String why) implements Step {}

  private record Released() implements Step {}

  /** This node's end of the connection. */
  private sealed interface End {}

  private record Passive(DeviceRef device, PassiveEnd end) implements End {}

  private record Receiving(ReceivePath path) implements End {}

  private final PeerServices services;
  private final PeerPaths paths;
  private final PathId id;
  private final ActorRef<Peer.Command> self;
  private final Announcer announcer;
  private final ControlChannels controls;

  /**
   * The newest try that the peer has told of, its request until that is taken up, and the reply to
   * it.
   */
  private long epoch;

  private Wire.@Nullable Connect wanted;
  private @Nullable Wire reply;

  private @Nullable End end;

  /** Whether the end, or the one that is being made, belongs to a try that has ended. */
  private boolean superseded;

  /** The try that the end, or the one that is being made, belongs to. */
  private long endEpoch;

  /** The try whose fence the peer waits for, or zero. */
  private long fenceAsked;

  /** Whether an end is being made or released. */
  private boolean busy;

  Inbound(
      PeerServices services,
      PeerPaths paths,
      PathId id,
      ActorRef<Peer.Command> self,
      Announcer announcer,
      ControlChannels controls) {
    this.controls = controls;
    this.services = services;
    this.paths = paths;
    this.id = id;
    this.self = self;
    this.announcer = announcer;
  }

  boolean isIdle() {
    return end == null && wanted == null && !busy;
  }

  /** The passive end's state, if there is one. */
  CompletableFuture<Optional<String>> state() {
    return end instanceof Passive passive && !busy
        ? passive.device.stateOf(passive.end).thenApply(Optional::of)
        : CompletableFuture.completedFuture(Optional.empty());
  }

  void onConnect(Wire.Connect connect) {
    if (connect.epoch() > epoch) {
      supersede(connect.epoch(), "the peer is connecting anew");
      wanted = connect;
    } else if (connect.epoch() == epoch && reply != null) {
      send(reply);
    }
  }

  /** The peer has given up that try and all earlier ones. */
  void onHangup(long ended) {
    if (ended >= epoch) {
      supersede(ended, "the peer has closed the connection");
    }
  }

  void onFence(long ended) {
    onHangup(ended);
    fenceAsked = Math.max(fenceAsked, ended);
  }

  /** Whether what arrives here goes into regions. A lane's messages and a rail's pings do not. */
  boolean writesToRegions() {
    return id.kind() != PathId.Kind.LANE && id.kind() != PathId.Kind.CONTROL;
  }

  /** Whether a write of that try or an earlier one could still land. */
  boolean holdsEndUpTo(long ended) {
    return (end != null || busy) && endEpoch <= ended;
  }

  /** Accepts nothing more, and tells the peer, whose idle queue pair would not notice. */
  void close(String why) {
    evict(Long.MAX_VALUE, why);
  }

  /** A channel's end has been released, or has failed. */
  void onClosed(ReceivePath path) {
    if (new Receiving(path).equals(end)) {
      if (!superseded) {
        evict(epoch, "the connection broke");
      }
      onStep(new Released());
    }
  }

  void onStep(Step step) {
    busy = false;
    switch (step) {
      case LinkAccepted(var request, var device, var link) ->
          onAccepted(request, new Passive(device, link.end()), link.answer());
      case ChannelAccepted(var request, var accepted) -> {
        ReceivePath path =
            switch (id.kind()) {
              case LANE -> paths.receiveLane(accepted.channel());
              case CONTROL ->
                  paths.receive(
                      id,
                      accepted.channel(),
                      wake -> controls.accept(id.stripe(), accepted.channel(), wake));
              default ->
                  paths.receive(
                      accepted.channel(), inbox -> services.inboxes().find(paths.node(), inbox));
            };
        if (path == null) {
          paths.unattached().discard(accepted.channel());
        } else {
          paths.unattached().remove(accepted.channel());
          onAccepted(request, new Receiving(path), accepted.answer());
        }
      }
      case Refused(var request, String why) -> answer(new Wire.Refused(id, request.epoch(), why));
      case Released _ -> end = null;
    }
  }

  /**
   * Releases an end that is out of date, or else makes the one that is wanted, if {@code
   * mayAccept}.
   */
  void advance(boolean mayAccept) {
    if (fenceAsked != 0 && mayAccept && !holdsEndUpTo(fenceAsked)) {
      send(new Wire.Fenced(id, fenceAsked));
      fenceAsked = 0;
    }
    if (busy) {
      return;
    }
    if (end != null && superseded) {
      release(end);
    } else if (end == null && wanted != null && mayAccept) {
      accept(wanted);
    }
  }

  private void evict(long nextEpoch, String why) {
    if (reply instanceof Wire.Accepted) {
      send(new Wire.Evicted(id, epoch));
    }
    supersede(nextEpoch, why);
  }

  private void supersede(long newEpoch, String why) {
    announcer.onDown(false, why);
    epoch = newEpoch;
    wanted = null;
    reply = null;
    superseded = true;
  }

  private void release(End old) {
    busy = true;
    switch (old) {
      case Passive(var device, var passive) -> {
        var _ =
            device
                .release(passive)
                .thenRun(() -> self.tell(new Peer.InboundStep(this, new Released())));
      }
      case Receiving(var path) ->
          path.close(new TransportException(Fault.UNREACHABLE, "the connection has ended"));
    }
  }

  private void accept(Wire.Connect request) {
    wanted = null;
    superseded = false;
    endEpoch = request.epoch();
    Devices devices = services.devices();
    DeviceRef device = devices.find(request.transport(), request.nic());
    if (device == null) {
      answer(new Wire.Refused(id, request.epoch(), devices.whyNot(request.transport())));
      return;
    }
    if (id.kind() == PathId.Kind.LANE && !paths.acceptsLanes()) {
      answer(new Wire.Refused(id, request.epoch(), "it does not run remora-remoting"));
      return;
    }
    busy = true;
    CompletableFuture<Step> accepting =
        id.hasChannel()
            ? device
                .acceptChannel(request.offer(), paths.pollerNumberOf(id))
                .thenApply(
                    it -> {
                      paths.unattached().add(it.channel());
                      return new ChannelAccepted(request, it);
                    })
            : device.accept(request.offer()).thenApply(it -> new LinkAccepted(request, device, it));
    var _ =
        accepting
            .exceptionally(
                thrown -> new Refused(request, TransportException.from(thrown).getMessage()))
            .thenAccept(step -> self.tell(new Peer.InboundStep(this, step)));
  }

  private void onAccepted(Wire.Connect request, End made, byte[] answer) {
    end = made;
    if (!superseded) {
      announcer.onUp(false, request.transport());
    }
    answer(
        new Wire.Accepted(
            id,
            request.epoch(),
            answer,
            Protocol.common(request.features()),
            services.devices().offeredNics()));
  }

  private void answer(Wire.Handshake message) {
    if (!superseded) {
      reply = message;
      send(message);
    }
  }

  private void send(Wire message) {
    services.messenger().send(paths.node(), message);
  }
}
