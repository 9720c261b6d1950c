package dev.remora.internal.remoting;

import dev.remora.internal.manager.Lanes;
import dev.remora.internal.remoting.codec.Codec;
import dev.remora.internal.remoting.codec.Drops;
import dev.remora.internal.remoting.codec.Receiving;
import dev.remora.internal.remoting.codec.RemotingMeters;
import dev.remora.internal.remoting.codec.RemotingSettings;
import dev.remora.internal.remoting.codec.Sending;
import dev.remora.internal.remoting.lane.QueueBudget;
import dev.remora.internal.remoting.pekko.Artery;
import dev.remora.internal.remoting.pekko.Destinations;
import dev.remora.internal.remoting.pekko.Diversion;
import dev.remora.internal.remoting.pekko.Instruments;
import dev.remora.internal.remoting.route.RemotingActor;
import dev.remora.internal.remoting.route.Route;
import dev.remora.internal.remoting.route.RouteServices;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.Done;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.CoordinatedShutdown;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.jspecify.annotations.Nullable;

/**
 * Puts a node's remoting together, and gives each message to its route or to Artery. Thread-safe.
 */
final class Remoting implements Diversion {
  /** The parts that cannot be made while Artery starts. */
  private record Late(Sending sending, Receiving.Shared receiving) {}

  private final ExtendedActorSystem system;
  private final RouteServices services;
  private final RemotingActor.Started started;
  private volatile @Nullable Late late;

  private Remoting(ExtendedActorSystem system, RemotingSettings settings, Artery artery) {
    this.system = system;
    services =
        new RouteServices(
            settings,
            artery,
            () -> late().sending,
            new RemotingMeters(),
            new QueueBudget(settings.maxQueuedBytes()),
            new CompletableFuture<>());
    started = RemotingActor.start(system, services, () -> late().receiving);
  }

  /** To be called while Artery starts. */
  static void install(ExtendedActorSystem system, RemotingSettings settings)
      throws ReflectiveOperationException {
    var artery = new Artery(system);
    artery.divert(() -> new Remoting(system, settings, artery));
  }

  /** Lets the routes open lanes. To be called once the system can start extensions. */
  void connect(ActorSystem<?> typed) {
    // Heartbeats stop after this phase, and the cluster soon removes an exiting node that is
    // silent.
    CoordinatedShutdown.get(system)
        .addTask(
            CoordinatedShutdown.PhaseClusterExiting(), "remora-remoting-drain", () -> drain(false));
    var _ =
        Lanes.install(
                typed,
                DispatcherSelector.fromConfig("remora.remoting.dispatcher"),
                started.sessions()::accept,
                () -> drain(true))
            .thenAccept(
                lanes -> {
                  services.meters().register(lanes.meters(), services.budget());
                  services.lanes().complete(lanes);
                });
  }

  @Override
  public void send(Object message, @Nullable ActorRef sender, ActorRef recipient) {
    Artery artery = services.artery();
    if (!Destinations.staysOnArtery(message, recipient)) {
      Route route = started.routes().to(recipient.path().address());
      if (route == null) {
        services.bypass(message, sender, recipient);
      } else {
        route.send(message, sender, recipient);
      }
      return;
    }
    if (Destinations.announcesExit(message)) {
      var _ = drain(false).thenRun(() -> artery.send(message, sender, recipient));
      return;
    }
    Route route =
        Destinations.announcesTermination(message)
            ? started.routes().find(recipient.path().address())
            : null;
    if (route == null) {
      artery.send(message, sender, recipient);
    } else {
      route.afterEarlierMessages(() -> artery.send(message, sender, recipient));
    }
  }

  private CompletableFuture<Done> drain(boolean leave) {
    return started
        .drain(leave)
        .completeOnTimeout(
            Done.done(), services.settings().drainTimeout().toNanos(), TimeUnit.NANOSECONDS);
  }

  private Late late() {
    Late known = late;
    return known != null ? known : makeLate();
  }

  /** Without a lock, because users' serializers and instruments may send while they start. */
  private Late makeLate() {
    int maxBytes = services.settings().maxMessageBytes();
    var codec = new Codec(system, maxBytes);
    var made =
        new Late(
            new Sending(
                system.provider().getDefaultAddress(),
                maxBytes,
                codec,
                new Instruments(system, RemotingHook.class),
                new Drops(system, services.meters()),
                services.meters()),
            new Receiving.Shared(
                system,
                services.artery(),
                codec,
                new Instruments(system, RemotingHook.class),
                system.dispatchers().lookup("remora.remoting.deserialization-dispatcher"),
                maxBytes,
                services.settings().stallTimeout()));
    late = made;
    return made;
  }
}
