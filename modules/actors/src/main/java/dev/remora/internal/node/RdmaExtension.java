package dev.remora.internal.node;

import static java.util.Objects.requireNonNull;

import dev.remora.Rdma;
import dev.remora.RdmaManager;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.internal.memory.Regions;
import dev.remora.internal.runtime.Dispatchers;
import dev.remora.internal.runtime.Gate;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Promises;
import dev.remora.internal.runtime.Settings;
import dev.remora.internal.transport.Availability;
import dev.remora.internal.transport.GrantTable;
import dev.remora.internal.value.Failures;
import dev.remora.internal.value.NodeId;
import dev.remora.internal.value.Values;
import dev.remora.internal.wire.RemotingCourier;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.apache.pekko.Done;
import org.apache.pekko.actor.CoordinatedShutdown;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;

/** Starts a node's actors, ties them to its shutdown, and is the users' way in. */
final class RdmaExtension extends Rdma {
  private final ActorRef<RdmaManager.Command> manager;
  private final Manager.Shared shared;

  RdmaExtension(ActorSystem<?> system) {
    Settings settings = Settings.from(system.settings().config());
    Seams seams = Seams.of(system);
    NodeId id = new NodeId(system.address(), ((ExtendedActorSystem) system.classicSystem()).uid());
    var node =
        new Node(id, settings, new GrantTable(), seams.courier(new RemotingCourier(system, id)));
    var promises = new Promises(system.executionContext());
    Map<String, Availability> devices = new DeviceFinder(system, node).open(seams);

    // The manager needs the router, and the router the manager's address.
    var ready = new CompletableFuture<Manager.Shared>();
    manager =
        system.systemActorOf(
            Manager.create(ready, devices), RemotingCourier.MANAGER_NAME, Dispatchers.POLLING);
    var routes = new Routes(node, manager.narrow());
    var forwarded = new Gate(settings.limits().forwarded());
    var router = new Router(node, routes, forwarded, manager::tell);
    shared = new Manager.Shared(node, routes, router, forwarded, promises);
    ready.complete(shared);

    // Peers cut their connections when this node leaves, so operations drain before that. Memory
    // stays until the end, because sharding and singletons may use it while they hand over.
    onShutdown(
        system, CoordinatedShutdown.PhaseBeforeClusterShutdown(), "drain", Manager.Drain::new);
    onShutdown(
        system, CoordinatedShutdown.PhaseBeforeActorSystemTerminate(), "close", Manager.Close::new);
  }

  @Override
  public ActorRef<RdmaManager.Command> manager() {
    return manager;
  }

  @Override
  public CompletionStage<RdmaRegion> allocate(long size) {
    return call(reply -> new Regions.Allocate(size, reply));
  }

  @Override
  public CompletionStage<RdmaRegion> register(MemorySegment segment) {
    requireNonNull(segment, "segment");
    return call(reply -> new Regions.Register(segment, reply));
  }

  @Override
  public CompletionStage<RdmaResult.Completed> run(RdmaOp op) {
    requireNonNull(op, "op");
    if (shared.routes().refusesAll()) {
      // The system's dispatcher may be gone.
      var failure = Failures.refused(op, shared.node().shutDown());
      return CompletableFuture.failedFuture(Values.VALUES.exception(failure, null));
    }
    var promise = new CompletableFuture<RdmaResult.Completed>();
    shared.router().run(op, result -> shared.promises().settle(promise, result));
    return promise;
  }

  private <T> CompletionStage<T> call(Function<CompletableFuture<T>, RdmaManager.Command> message) {
    return shared.promises().ask(reply -> manager.tell(message.apply(reply)));
  }

  private void onShutdown(
      ActorSystem<?> system,
      String phase,
      String name,
      Function<CompletableFuture<Done>, RdmaManager.Command> message) {
    CoordinatedShutdown.get(system).addTask(phase, "remora-" + name, () -> call(message));
  }
}
