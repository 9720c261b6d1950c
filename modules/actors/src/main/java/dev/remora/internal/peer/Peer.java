package dev.remora.internal.peer;

import dev.remora.RdmaConnection;
import dev.remora.internal.model.PathId;
import dev.remora.internal.poller.OutboundPath;
import dev.remora.internal.poller.Path;
import dev.remora.internal.poller.PathEvent;
import dev.remora.internal.poller.PeerPaths;
import dev.remora.internal.poller.ReceivePath;
import dev.remora.internal.runtime.Actor;
import dev.remora.internal.runtime.Asking;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.local.LocalChannel;
import dev.remora.internal.transport.local.LocalLink;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.wire.Wire;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * Stands for one incarnation of another node, or for this node itself. It does the handshakes for
 * the paths both ways, hands their links and channels to the pollers, and closes them. It never
 * sees an operation. Each way has connections of its own, so two nodes that connect at once do not
 * collide.
 */
public final class Peer extends Actor<Peer.Command> {
  /** A message for this actor. */
  public sealed interface Command extends DeadLetterSuppression {}

  /** A handshake message from that node. */
  record FromPeer(Wire.Handshake message) implements Command {}

  record FromPath(PathEvent event) implements Command {}

  /** What that node's user gave to {@code connect}. */
  record UserData(ByteString data) implements Command {}

  /** Connects the main path now, unless it is connected. */
  record Connect(CompletableFuture<RdmaConnection> reply) implements Command, Asking {}

  /** Asks for the main connections that are up. */
  record Describe(CompletableFuture<List<RdmaConnection>> reply) implements Command, Asking {}

  /**
   * The last actor for the same node has freed its ends, so this one may accept connections and
   * stop.
   */
  record PredecessorStopped() implements Command {}

  /** Frees everything and stops. The paths have been told to close. */
  record Close(TransportException why) implements Command {}

  record OutboundStep(Outbound outbound, Outbound.Step step) implements Command {}

  record InboundStep(Inbound inbound, Inbound.Step step) implements Command {}

  private final PeerServices services;
  private final PeerPaths paths;
  private final Outbounds outbounds;
  private final Map<PathId, Inbound> inbounds = new HashMap<>();
  private final Map<PathId, Announcer> announcers = new HashMap<>();
  private final List<CompletableFuture<RdmaConnection>> connecting = new ArrayList<>();
  private final List<CompletableFuture<Optional<String>>> probing = new ArrayList<>();
  private final ControlChannels controls;

  /** The peer has given up all of its tries up to this epoch. */
  private long givenUpEpoch;

  private boolean predecessorStopped;
  private boolean closing;

  private Peer(ActorContext<Command> context, PeerServices services, PeerPaths paths) {
    super(context, services.node().clock());
    ActorRef<Command> self = context.getSelf();
    controls =
        new ControlChannels(
            services.messenger(),
            message -> {
              switch (message) {
                case Wire.Handshake it -> self.tell(new FromPeer(it));
                case Wire.Twice it -> services.manager().tell(new Peers.Copy(paths.node(), it));
                default -> {}
              }
            });
    this.services = services.withMessenger(controls);
    this.paths = paths;
    outbounds = new Outbounds(this.services, paths, controls, self, mailbox, new Results());
    services.calls().add(paths.node(), controls);
  }

  static Behavior<Command> create(PeerServices services, PeerPaths paths) {
    return Behaviors.setup(context -> new Peer(context, services, paths));
  }

  @Override
  protected void onMessage(Command message) {
    switch (message) {
      case FromPeer(Wire.Handshake handshake) -> onHandshake(handshake);
      case FromPath(PathEvent event) -> onPathEvent(event);
      case OutboundStep(var outbound, var step) -> outbound.onStep(step);
      case InboundStep(var inbound, var step) -> inbound.onStep(step);
      case UserData(ByteString data) -> announcerOf(PathId.MAIN).onUserData(data);
      case Connect(var reply) -> {
        connecting.add(reply);
        if (outbounds.keeper().isEmpty()) {
          paths.main().connect();
          paths.main().probe();
        } else {
          outbounds.keeper().get().connectUnlessUp();
          answerConnecting();
        }
      }
      case Describe(var reply) -> Stages.answer(reply, this::describe);
      case PredecessorStopped _ -> predecessorStopped = true;
      case Close(var why) -> onClose(why);
    }
    // An end that the peer's last actor has left could land a write after a newer one on another
    // path.
    boolean mayAccept =
        predecessorStopped
            && inbounds.values().stream()
                .noneMatch(it -> it.writesToRegions() && it.holdsEndUpTo(givenUpEpoch));
    inbounds.values().forEach(inbound -> inbound.advance(mayAccept));
    if (closing
        && predecessorStopped
        && paths.isSettled()
        && areInboundsIdle()
        && outbounds.areIdle()) {
      stop();
    }
  }

  /** A fresh peer takes over with the next operation. */
  @Override
  protected void onCrash(@Nullable Command message, TransportException failure) {
    services.manager().tell(new Peers.Retire(paths, failure));
  }

  @Override
  protected void onStop() {
    services.calls().remove(paths.node(), controls);
    outbounds.keeper().ifPresent(RailKeeper::onStop);
    answerProbes(Optional.empty());
  }

  private void onHandshake(Wire.Handshake message) {
    Optional<Outbound> outbound = outbounds.find(message.path());
    switch (message) {
      case Wire.Connect it -> {
        if (it.since() > givenUpEpoch) {
          givenUpEpoch = it.since();
          inbounds.values().forEach(inbound -> inbound.onHangup(givenUpEpoch));
        }
        if (it.epoch() > givenUpEpoch && !closing) {
          inboundOf(it.path()).onConnect(it);
        }
      }
      case Wire.Hangup it -> inboundOf(it.path()).onHangup(it.epoch());
      case Wire.Fence it -> inboundOf(it.path()).onFence(it.epoch());
      case Wire.Fenced it -> outbounds.keeper().ifPresent(own -> own.onFenced(it));
      case Wire.Accepted it -> outbound.ifPresent(own -> own.onAccepted(it));
      case Wire.Refused it -> outbound.ifPresent(own -> own.onRefused(it));
      case Wire.Evicted it -> outbound.ifPresent(own -> own.onEvicted(it));
    }
  }

  private void onPathEvent(PathEvent event) {
    switch (event) {
      case PathEvent.Wanted(var path) -> onWanted(path);
      case PathEvent.Lost lost when lost.path() instanceof OutboundPath -> {
        outbounds.onLost(lost);
        announcerOf(lost.path().id()).onDown(true, lost.why());
      }
      case PathEvent.Lost lost -> lost.path().closeLentCarrier();
      case PathEvent.Probed(Path path, Link link) -> onProbed(path, link);
      case PathEvent.Closed(Path path) -> {
        if (path instanceof ReceivePath receiving) {
          inboundOf(path.id()).onClosed(receiving);
        }
      }
    }
  }

  private void onWanted(OutboundPath<?> path) {
    if (services.node().is(paths.node()) && !path.id().equals(PathId.OWN_NIC)) {
      attachLocal(path);
    } else {
      outbounds.onWanted(path);
    }
  }

  /** A path within the node needs no device, and so no handshake. */
  private void attachLocal(OutboundPath<?> path) {
    if (path.id().hasChannel()) {
      LocalChannel.Ends ends;
      try {
        ends = LocalChannel.open();
      } catch (TransportException noMemory) {
        path.refuse(noMemory);
        return;
      }
      paths.receive(ends.receiver(), inbox -> services.inboxes().find(paths.node(), inbox));
      path.attach(ends.sender());
    } else {
      path.attach(new LocalLink(services.node().grants(), path.id().equals(PathId.OWN_GPUS)));
    }
  }

  private void onProbed(Path path, @Nullable Link link) {
    try {
      answerProbes(
          probing.isEmpty() ? Optional.empty() : Optional.ofNullable(link).map(Link::state));
    } finally {
      path.takeBack();
    }
    if (link != null) {
      answerConnecting();
    }
  }

  private CompletableFuture<List<RdmaConnection>> describe() {
    var outState = new CompletableFuture<Optional<String>>();
    probing.add(outState);
    paths.main().probe();
    String route = outbounds.find(PathId.MAIN).map(Outbound::route).orElse("");
    var out = announcerOf(PathId.MAIN).describe(true, route, paths.main().bytes());
    List<RdmaConnection> rails = outbounds.describeRails();
    var in = announcerOf(PathId.MAIN).describe(false);
    return outState.thenCombine(
        inboundOf(PathId.MAIN).state(),
        (outNow, inNow) ->
            Stream.of(
                    out.flatMap(outNow::map).stream(),
                    rails.stream(),
                    in.flatMap(inNow::map).stream())
                .flatMap(it -> it)
                .toList());
  }

  private void onClose(TransportException why) {
    closing = true;
    outbounds.close();
    inbounds.values().forEach(inbound -> inbound.close(why.getMessage()));
    failConnecting(why);
    answerProbes(Optional.empty());
  }

  private Inbound inboundOf(PathId id) {
    return inbounds.computeIfAbsent(
        id, _ -> new Inbound(services, paths, id, context.getSelf(), announcerOf(id), controls));
  }

  private Announcer announcerOf(PathId id) {
    return announcers.computeIfAbsent(
        id,
        _ ->
            new Announcer(
                id.equals(PathId.MAIN) ? services.events() : _ -> {},
                services.meters(),
                paths.node()));
  }

  private boolean areInboundsIdle() {
    return inbounds.values().stream().allMatch(Inbound::isIdle);
  }

  private void answerProbes(Optional<String> state) {
    probing.forEach(reply -> reply.complete(state));
    probing.clear();
  }

  private void answerConnecting() {
    Optional<RdmaConnection> ready =
        announcerOf(PathId.MAIN)
            .ready(true)
            .or(
                () ->
                    outbounds.describeRails().stream()
                        .filter(it -> it.state().equals("RTS"))
                        .findFirst());
    if (ready.isPresent()) {
      connecting.forEach(reply -> reply.complete(ready.get()));
      connecting.clear();
    }
  }

  private void failConnecting(TransportException why) {
    connecting.forEach(reply -> reply.completeExceptionally(why));
    connecting.clear();
  }

  /** Takes the outcome of each outbound handshake. */
  private final class Results implements Outbounds.Listener {
    @Override
    public void onUp(PathId path, String transport) {
      announcerOf(path).onUp(true, transport);
      if (path.carriesRail()) {
        answerConnecting();
      }
    }

    @Override
    public void onUnreachable(TransportException why) {
      failConnecting(why);
    }

    /** Handles may name any number of nodes that never were members, and so are never removed. */
    @Override
    public boolean tryRetire(TransportException why) {
      boolean unused = areInboundsIdle();
      if (unused) {
        services.manager().tell(new Peers.Retire(paths, why));
        failConnecting(why);
      }
      return unused;
    }
  }
}
