package dev.remora.internal.benchmarks.pair;

import com.sun.management.OperatingSystemMXBean;
import dev.remora.Rdma;
import dev.remora.RdmaBuffer;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.actor.CoordinatedShutdown;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.AskPattern;
import org.apache.pekko.event.Logging;
import org.apache.pekko.japi.function.Function;

/**
 * A cluster of a node in this JVM and one in a second JVM, connected by Remora.
 *
 * <p>Its methods block, and throw {@link RunFailure}; at once if the second JVM dies.
 */
public final class NodePair implements AutoCloseable {
  private final SecondJvm second;
  private final ActorSystem<Meeting.Command> system;
  private final CompletableFuture<ActorRef<Keeper.Command>> keeper = new CompletableFuture<>();
  private final Waiter waiter;
  private final IdleRegions idle = new IdleRegions();
  private String transport = "";

  private NodePair(SecondJvm second, String wanted, String host) {
    this.second = second;
    waiter = new Waiter(second.lost());
    system = Nodes.start(Meeting.create(keeper), wanted, host);
  }

  /** Starts both nodes with that {@code remora.transport}, and connects them. */
  public static NodePair start(String transport) {
    return start(transport, Placement.LOOPBACK);
  }

  /** The same, elsewhere than on loopback. */
  public static NodePair start(String transport, Placement placement) {
    return start(transport, placement, List.of());
  }

  static NodePair start(String transport, Placement placement, List<String> secondJvmFlags) {
    // The two JVMs boot side by side.
    var second = new SecondJvm(transport, placement, secondJvmFlags);
    NodePair pair = null;
    try {
      pair = new NodePair(second, transport, placement.host());
      pair.connect();
      return pair;
    } catch (RuntimeException | Error e) {
      if (pair != null) {
        pair.close();
      }
      second.close();
      throw e;
    }
  }

  /** Refuses what the kernel would answer by killing a process. */
  public static void checkMemoryFor(long size, int copies) {
    long total =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    if (size > total / copies) {
      throw new RunFailure(
          "%d copies of %d bytes do not fit in this machine's %d bytes of memory"
              .formatted(copies, size, total));
    }
  }

  /** This JVM's node. */
  public ActorSystem<?> system() {
    return system;
  }

  public Rdma rdma() {
    return Rdma.get(system);
  }

  /** The transport that the nodes took, as a result named it. */
  public String transport() {
    return transport;
  }

  public long secondPid() {
    return second.process().pid();
  }

  /** Waits for a stage that ends by itself while the second JVM lives. */
  public <T> T await(CompletionStage<T> stage) {
    return waiter.await(stage);
  }

  /** Allocates a region of that size on each node. */
  public RegionPair allocate(long size) {
    return new RegionPair(this, await(rdma().allocate(size)), allocateRemote(size, true));
  }

  RdmaBuffer allocateRemote(long size, boolean touched) {
    return ask(Keeper.Allocated.class, size, to -> new Keeper.Allocate(size, touched, to)).buffer();
  }

  /** Has each node hold that many regions that nothing uses. */
  public void holdIdleRegions(int count) {
    idle.hold(rdma(), count);
    ask(Keeper.Finished.class, (long) count << 12, to -> new Keeper.Hold(count, to));
  }

  /** An {@link Echo} on the second node, for messages of that size. */
  public ActorRef<Object> remoteEcho(int bytes) {

    return ask(Keeper.Echoing.class, 0, to -> new Keeper.FindEcho(bytes > Echo.SMALL_BYTES, to))
        .echo();
  }

  /** Asks the second node for something that takes time in proportion to {@code bytes}. */
  <R extends Keeper.Reply> R ask(
      Class<R> expected, long bytes, Function<ActorRef<Keeper.Reply>, Keeper.Command> request) {
    Duration timeout = Waiter.patienceFor(bytes);
    Keeper.Reply reply = await(AskPattern.ask(keeper.join(), request, timeout, system.scheduler()));
    if (reply instanceof Keeper.Refused(String reason)) {
      throw new RunFailure("on the second node: " + reason);
    }
    return expected.cast(reply);
  }

  /** Returns when this node has stopped and the second JVM is gone. */
  @Override
  public void close() {
    // The cluster ends as a whole, so nobody leaves it: that would wait for a node that may be
    // dead.
    // What the nodes then say about losing each other is no news.
    second.process().dismiss();
    system.classicSystem().eventStream().setLogLevel(Logging.ErrorLevel());
    try (second) {
      CoordinatedShutdown.get(system)
          .run(
              CoordinatedShutdown.unknownReason(),
              Optional.of(CoordinatedShutdown.PhaseBeforeActorSystemTerminate()))
          .toCompletableFuture()
          .join();
    }
  }

  private void connect() {
    // Without a usable transport this fails, and there is no need to wait for the cluster.
    await(await(rdma().allocate(1)).release());
    second.process().tell(ActorRefResolver.get(system).toSerializationFormat(system));
    waiter.await(keeper, Waiter.patienceFor(0), "the second JVM did not join the cluster");
    second.onStarted();
    RegionPair probe = allocate(1);
    transport = await(rdma().run(probe.op(Operation.PUT))).transport();
    probe.release();
  }
}
