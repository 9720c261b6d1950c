package dev.remora.internal.benchmarks.pair;

import com.sun.management.OperatingSystemMXBean;
import dev.remora.Rdma;
import dev.remora.RdmaBuffer;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.AskPattern;
import org.apache.pekko.japi.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A node in this JVM and one in a second JVM, connected by Remora.
 *
 * <p>Its methods block, and throw {@link RunFailure}; at once if the second JVM dies.
 */
public final class NodePair implements AutoCloseable {
  private final ActorSystem<?> system;
  private final ActorRef<Keeper.Command> keeper;
  private final Waiter waiter;
  private final Runnable closer;
  private final OptionalLong secondPid;
  private final IdleRegions idle = new IdleRegions();
  private final String transport;
  private @Nullable IdlePeers idlePeers;

  NodePair(
      ActorSystem<?> system,
      ActorRef<Keeper.Command> keeper,
      Waiter waiter,
      Runnable closer,
      OptionalLong secondPid) {
    this.system = system;
    this.keeper = keeper;
    this.waiter = waiter;
    this.closer = closer;
    this.secondPid = secondPid;
    RegionPair probe = allocate(1);
    transport = await(rdma().run(probe.op(Operation.PUT))).transport();
    probe.release();
  }

  /**
   * With a node that runs by itself. {@code closer} runs when the pair is closed, or cannot be
   * made.
   */
  public static NodePair with(
      ActorSystem<?> system,
      ActorRef<Keeper.Command> keeper,
      CompletionStage<RunFailure> lost,
      Runnable closer) {
    try {
      return new NodePair(system, keeper, new Waiter(lost), closer, OptionalLong.empty());
    } catch (RuntimeException e) {
      closer.run();
      throw e;
    }
  }

  /** Starts both nodes with that {@code remora.transport}, and connects them. */
  public static NodePair start(String transport) {
    return start(transport, Placement.LOOPBACK);
  }

  /** The same with that {@code remora.threads}, or for zero with the default. */
  public static NodePair start(String transport, int threads) {
    Map<String, String> settings = threads == 0 ? Map.of() : Map.of("remora.threads", "" + threads);
    return TwoJvms.start(transport, Placement.LOOPBACK, List.of(), settings);
  }

  /** The same, elsewhere than on loopback. */
  public static NodePair start(String transport, Placement placement) {
    return start(transport, placement, List.of());
  }

  /** Starts both nodes on TCP with those {@code remora.tcp.other-hosts}, and default time-outs. */
  public static NodePair startWithLinks(
      Placement placement, List<String> otherHosts, List<String> secondOtherHosts) {
    String key = "remora.tcp.other-hosts";
    return TwoJvms.start(
        "tcp",
        placement,
        List.of("-D" + key + "=" + String.join(",", secondOtherHosts)),
        Map.of(key, String.join(",", otherHosts), Nodes.PLAIN, "on"));
  }

  static NodePair start(String transport, Placement placement, List<String> secondJvmFlags) {
    return TwoJvms.start(transport, placement, secondJvmFlags, Map.of());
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

  /** Empty if the second node runs by itself, and so maybe on another host. */
  public OptionalLong secondPid() {
    return secondPid;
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

  /** Has this JVM's node connected to that many other nodes, which do nothing. */
  public void holdIdlePeers(int count) {
    if (idlePeers != null && idlePeers.count() != count) {
      idlePeers.disconnect();
      idlePeers = null;
    }
    if (idlePeers == null && count > 0) {
      idlePeers = IdlePeers.connect(this, count);
    }
  }

  /** Throws unless every idle peer is still connected. */
  public void checkIdlePeers() {
    if (idlePeers != null) {
      idlePeers.check();
    }
  }

  /** Empty without idle peers. */
  public Optional<ThreadCounts> threadCounts() {
    return Optional.ofNullable(idlePeers).map(IdlePeers::threads);
  }

  /** An {@link Echo} on the second node, for messages of that size. */
  public ActorRef<Object> remoteEcho(int bytes) {

    return ask(Keeper.Echoing.class, 0, to -> new Keeper.FindEcho(bytes > Echo.SMALL_BYTES, to))
        .echo();
  }

  /** Asks the second node for something that takes time in proportion to {@code bytes}. */
  <R extends Keeper.Reply> R ask(
      Class<R> expected, long bytes, Function<ActorRef<Keeper.Reply>, Keeper.Command> request) {
    return await(startAsking(expected, bytes, request));
  }

  /** As {@link #ask}, without waiting. */
  <R extends Keeper.Reply> CompletionStage<R> startAsking(
      Class<R> expected, long bytes, Function<ActorRef<Keeper.Reply>, Keeper.Command> request) {
    Duration timeout = Waiter.patienceFor(bytes);
    return AskPattern.ask(keeper, request, timeout, system.scheduler())
        .thenApply(
            reply -> {
              if (reply instanceof Keeper.Refused(String reason)) {
                throw new RunFailure("on the second node: " + reason);
              }
              return expected.cast(reply);
            });
  }

  Address secondAddress() {
    return keeper.path().address();
  }

  /** Returns when all that the pair has started is gone. */
  @Override
  public void close() {
    try {
      closer.run();
    } finally {
      if (idlePeers != null) {
        idlePeers.kill();
      }
    }
  }
}
