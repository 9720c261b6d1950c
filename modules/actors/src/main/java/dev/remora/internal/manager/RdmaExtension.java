package dev.remora.internal.manager;

import static dev.remora.RdmaInternals.handleOf;
import static java.util.Objects.requireNonNull;

import dev.remora.InboxOptions;
import dev.remora.Rdma;
import dev.remora.RdmaArrival;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaConnection;
import dev.remora.RdmaDevice;
import dev.remora.RdmaFile;
import dev.remora.RdmaInbox;
import dev.remora.RdmaInternals;
import dev.remora.RdmaManager;
import dev.remora.RdmaOp;
import dev.remora.RdmaPublication;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.RegionOptions;
import dev.remora.internal.broadcast.BroadcastsRef;
import dev.remora.internal.file.FileClient;
import dev.remora.internal.file.FileServer;
import dev.remora.internal.inbox.Inboxes;
import dev.remora.internal.inbox.OpenInbox;
import dev.remora.internal.inbox.OpenInboxes;
import dev.remora.internal.memory.HeapTransfers;
import dev.remora.internal.memory.PooledMemory;
import dev.remora.internal.memory.RegionCommand;
import dev.remora.internal.model.Action;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.InboxId;
import dev.remora.internal.model.Publication;
import dev.remora.internal.model.RegionSpec;
import dev.remora.internal.model.Slots;
import dev.remora.internal.peer.ConnectRequests;
import dev.remora.internal.peer.Peers;
import dev.remora.internal.poller.Paths;
import dev.remora.internal.runtime.Failures;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Promises;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.submit.Router;
import dev.remora.internal.submit.Submissions;
import dev.remora.internal.verbs.Inventory;
import dev.remora.internal.wire.RemoteCall;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.CoordinatedShutdown;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.util.ByteString;

/** The users' way in to a node's actors, which it ties to the system's shutdown. */
final class RdmaExtension extends Rdma {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);

  private final ActorRef<RdmaManager.Command> manager;
  private final Node node;
  private final Paths paths;
  private final Router router;
  private final Submissions submissions;
  private final BroadcastsRef broadcasts;
  private final Promises promises;
  private final PooledMemory pooledMemory;
  private final HeapTransfers heap;
  private final FileClient files;
  private final ActorRef<Inboxes.Command> inboxes;
  private final OpenInboxes openInboxes;
  private final Executor blocking;
  private final List<String> nicsInUse;

  RdmaExtension(
      ActorSystem<?> system,
      ActorRef<RdmaManager.Command> manager,
      Paths paths,
      Router router,
      Submissions submissions,
      BroadcastsRef broadcasts,
      Promises promises,
      PooledMemory pooledMemory,
      FileServer fileServer,
      ActorRef<Inboxes.Command> inboxes,
      OpenInboxes openInboxes,
      List<String> nicsInUse) {
    this.manager = manager;
    this.paths = paths;
    this.router = router;
    this.submissions = submissions;
    this.broadcasts = broadcasts;
    this.promises = promises;
    this.pooledMemory = pooledMemory;
    this.inboxes = inboxes;
    this.openInboxes = openInboxes;
    this.nicsInUse = nicsInUse;
    node = pooledMemory.node();
    heap = new HeapTransfers(pooledMemory, submissions);
    files = new FileClient(pooledMemory, router, fileServer);
    blocking = system.dispatchers().lookup(DispatcherSelector.blocking());
  }

  void addShutdownTasks(ActorSystem<?> system) {
    // Peers cut their connections when this node leaves, so operations drain before that. Memory
    // stays until the end, because sharding and singletons may use it while they hand over.
    onShutdown(
        system,
        CoordinatedShutdown.PhaseBeforeClusterShutdown(),
        "drain",
        Shutdown.AwaitOperations::new);
    onShutdown(
        system, CoordinatedShutdown.PhaseClusterExitingDone(), "leases", Shutdown.AwaitLeases::new);
    onShutdown(
        system,
        CoordinatedShutdown.PhaseBeforeActorSystemTerminate(),
        "close",
        Shutdown.Close::new);
  }

  @Override
  public ActorRef<RdmaManager.Command> manager() {
    return manager;
  }

  @Override
  public CompletionStage<RdmaRegion> allocate(long size, RegionOptions options) {
    RegionSpec spec = CallSites.specOf(options);
    return newRegion(reply -> new RegionCommand.Allocate(size, spec, reply));
  }

  @Override
  public CompletionStage<RdmaRegion> register(MemorySegment segment, RegionOptions options) {
    RegionSpec spec = CallSites.specOf(options);
    requireNonNull(segment, "segment");
    return newRegion(reply -> new RegionCommand.Register(segment, spec, reply));
  }

  @Override
  public CompletionStage<RdmaRegion> registerCuda(
      long address, long size, int ordinal, RegionOptions options) {
    RegionSpec spec = CallSites.specOf(options);
    return newRegion(reply -> new RegionCommand.RegisterCuda(address, size, ordinal, spec, reply));
  }

  @Override
  public CompletionStage<Done> release(RdmaBuffer offeredOrHandedOver) {
    Handle handle = handleOf(requireNonNull(offeredOrHandedOver, "offeredOrHandedOver"));
    return node.is(handle.owner())
        ? promises.ask(
            reply ->
                pooledMemory.regions().tell(new RegionCommand.ReleaseHandedOver(handle, reply)))
        : here(() -> releaseElsewhere(offeredOrHandedOver));
  }

  @Override
  public CompletionStage<RdmaBuffer> offer(ByteString bytes, Duration lease) {
    requireNonNull(bytes, "bytes");
    RegionSpec.checkedLease(requireNonNull(lease, "lease"));
    return promises.ask(
        reply -> Stages.answer(reply, () -> heap.offer(bytes, lease)), this::release);
  }

  @Override
  public CompletionStage<ByteString> read(RdmaBuffer source) {
    return read(source, DEFAULT_TIMEOUT);
  }

  @Override
  public CompletionStage<ByteString> read(RdmaBuffer source, Duration timeout) {
    requireNonNull(source, "source");
    Action.checkTimeout(timeout);
    return here(() -> heap.read(source, timeout));
  }

  @Override
  public CompletionStage<RdmaResult.Completed> write(ByteString bytes, RdmaBuffer target) {
    return write(bytes, target, DEFAULT_TIMEOUT);
  }

  @Override
  public CompletionStage<RdmaResult.Completed> write(
      ByteString bytes, RdmaBuffer target, Duration timeout) {
    requireNonNull(bytes, "bytes");
    requireNonNull(target, "target");
    Action.checkTimeout(timeout);
    return here(() -> heap.write(bytes, target, timeout));
  }

  @Override
  public CompletionStage<RdmaFile> offerFile(Path file, Duration lease) {
    requireNonNull(file, "file");
    RegionSpec.checkedLease(requireNonNull(lease, "lease"));
    return promises.ask(
        reply -> Stages.answer(reply, () -> files.server().offer(file, lease)),
        files.server()::withdraw);
  }

  @Override
  public CompletionStage<RdmaResult.Completed> download(
      RdmaFile file, Path target, LongConsumer progress) {
    requireNonNull(file, "file");
    requireNonNull(target, "target");
    requireNonNull(progress, "progress");
    RegionSpec spec = CallSites.specOf(RegionOptions.defaults());
    var abandoned = new CompletableFuture<Done>();
    var result = here(() -> files.download(file, target, progress, spec, abandoned));
    result.whenComplete((_, _) -> abandoned.complete(Done.done()));
    return result;
  }

  @Override
  public CompletionStage<Done> withdrawFile(RdmaFile file) {
    requireNonNull(file, "file");
    return here(() -> files.withdraw(file).thenApply(RdmaExtension::ended));
  }

  @Override
  public CompletionStage<RdmaPublication> publish(RdmaBuffer source) {
    requireNonNull(source, "source");
    return promises.ask(
        reply -> Stages.answer(reply, () -> broadcasts.publish(source)), this::withdraw);
  }

  @Override
  public CompletionStage<RdmaRegion> fetch(RdmaPublication publication) {
    Publication of = RdmaInternals.publicationOf(requireNonNull(publication, "publication"));
    RegionSpec spec = CallSites.specOf(RegionOptions.defaults());
    Supplier<CompletableFuture<RdmaRegion>> allocate =
        () ->
            Stages.ask(
                pooledMemory.regions(), made -> new RegionCommand.Allocate(of.size(), spec, made));
    return promises.ask(
        reply -> Stages.answer(reply, () -> broadcasts.fetch(of, allocate)), RdmaRegion::release);
  }

  @Override
  public CompletionStage<RdmaResult.Completed> fetch(
      RdmaPublication publication, RdmaBuffer target) {
    Publication of = RdmaInternals.publicationOf(requireNonNull(publication, "publication"));
    requireNonNull(target, "target");
    return here(() -> broadcasts.fetch(of, target));
  }

  @Override
  public CompletionStage<Done> withdraw(RdmaPublication publication) {
    Publication of = RdmaInternals.publicationOf(requireNonNull(publication, "publication"));
    return here(() -> broadcasts.withdraw(of));
  }

  @Override
  public CompletionStage<RdmaInbox> openInbox(
      InboxOptions options, ActorRef<RdmaArrival> receiver) {
    Slots slots = RdmaInternals.slotsOf(requireNonNull(options, "options"));
    requireNonNull(receiver, "receiver");
    return promises.ask(
        reply -> inboxes.tell(new Inboxes.Open(slots, receiver, reply)), this::closeInbox);
  }

  @Override
  public CompletionStage<Done> postReceive(RdmaInbox inbox, RdmaBuffer own) {
    InboxId id = RdmaInternals.idOf(requireNonNull(inbox, "inbox"));
    Handle buffer = handleOf(requireNonNull(own, "own"));
    return here(() -> openInboxes.require(id).post(buffer, pooledMemory));
  }

  @Override
  public CompletionStage<Done> closeInbox(RdmaInbox inbox) {
    InboxId id = RdmaInternals.idOf(requireNonNull(inbox, "inbox"));
    return promises.ask(reply -> inboxes.tell(new Inboxes.Close(id, reply)));
  }

  @Override
  public CompletionStage<Done> whenInboxClosed(RdmaInbox inbox) {
    InboxId id = RdmaInternals.idOf(requireNonNull(inbox, "inbox"));
    return here(() -> openInboxes.known(id).map(OpenInbox::outcome).orElseGet(Stages::done));
  }

  @Override
  public CompletionStage<RdmaConnection> connect(Address peer) {
    requireNonNull(peer, "peer");
    return call(reply -> new ConnectRequests.Connect(peer, null, reply));
  }

  @Override
  public CompletionStage<RdmaConnection> connect(Address peer, ByteString userData) {
    requireNonNull(peer, "peer");
    requireNonNull(userData, "userData");
    return call(reply -> new ConnectRequests.Connect(peer, userData, reply));
  }

  @Override
  public CompletionStage<Done> disconnect(Address peer) {
    requireNonNull(peer, "peer");
    return call(reply -> new Peers.Disconnect(peer, reply));
  }

  @Override
  public CompletionStage<List<RdmaDevice>> devices() {
    return here(
        () ->
            CompletableFuture.supplyAsync(
                () ->
                    Inventory.list().stream()
                        .map(it -> RdmaInternals.device(it, nicsInUse.contains(it.name())))
                        .toList(),
                blocking));
  }

  @Override
  public CompletionStage<List<RdmaConnection>> connections() {
    return call(Peers.ListConnections::new);
  }

  @Override
  public CompletionStage<RdmaResult.Completed> run(RdmaOp op) {
    requireNonNull(op, "op");
    RdmaResult direct = submissions.tryDirect(op, true);
    if (direct == null) {
      return queue(op);
    }
    return direct instanceof RdmaResult.Completed completed
        ? CompletableFuture.completedFuture(completed)
        : CompletableFuture.failedFuture(RdmaInternals.exception((RdmaResult.Failed) direct, null));
  }

  private CompletionStage<RdmaResult.Completed> queue(RdmaOp op) {
    if (paths.refusesAll()) {
      // The system's dispatcher may be gone.
      var failure = Failures.refused(op, node.shutDown());
      return CompletableFuture.failedFuture(RdmaInternals.exception(failure, null));
    }
    var promise = new CompletableFuture<RdmaResult.Completed>();
    submissions.run(op, result -> promises.settle(promise, result));
    return promise;
  }

  private CompletableFuture<Done> releaseElsewhere(RdmaBuffer buffer) {
    var result = new CompletableFuture<RdmaResult>();
    router.call(
        new RemoteCall.Release(buffer),
        node.clock().nanoTime() + DEFAULT_TIMEOUT.toNanos(),
        result::complete);
    return result.thenApply(RdmaExtension::ended);
  }

  /** A node that is gone has taken its regions and offers with it, so that is no failure. */
  private static Done ended(RdmaResult answer) {
    if (answer instanceof RdmaResult.Failed failed
        && failed.reason() != RdmaResult.Reason.STALE_HANDLE) {
      throw RdmaInternals.exception(failed, null);
    }
    return Done.done();
  }

  /** For work that starts on the caller's thread. */
  private <T> CompletionStage<T> here(Supplier<CompletableFuture<T>> work) {
    return promises.ask(reply -> Stages.answer(reply, work));
  }

  private <T> CompletionStage<T> call(Function<CompletableFuture<T>, RdmaManager.Command> message) {
    return promises.ask(reply -> manager.tell(message.apply(reply)));
  }

  private CompletionStage<RdmaRegion> newRegion(
      Function<CompletableFuture<RdmaRegion>, RegionCommand> message) {
    return promises.ask(
        reply -> pooledMemory.regions().tell(message.apply(reply)), RdmaRegion::release);
  }

  private void onShutdown(
      ActorSystem<?> system,
      String phase,
      String name,
      Function<CompletableFuture<Done>, RdmaManager.Command> message) {
    CoordinatedShutdown.get(system).addTask(phase, "remora-" + name, () -> call(message));
  }
}
