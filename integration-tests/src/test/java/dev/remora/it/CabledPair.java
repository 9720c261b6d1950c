package dev.remora.it;

import static dev.remora.Results.PATIENCE;
import static dev.remora.Results.get;

import dev.remora.RdmaConnection;
import dev.remora.RdmaMetricsSetup;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.internal.transport.Bytes;
import dev.remora.it.Nodes.Member;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Two nodes with several TCP paths, each through a {@link Cable}, and a region on each node. */
final class CabledPair implements AutoCloseable {
  static final int MIB = 1 << 20;
  static final int REGION_BYTES = 24 * MIB;

  final List<Cable> cables;
  final Cabling faultsOfA;
  final Cabling faultsOfB;
  final Member a;
  final Member b;
  final RdmaRegion onA;
  final RdmaRegion onB;
  private final SimpleMeterRegistry metersOfA = new SimpleMeterRegistry();
  private final Nodes nodes = new Nodes("tcp");
  private long seed;

  CabledPair(int paths, String settings) {
    cables = Stream.generate(Cable::new).limit(paths).toList();
    faultsOfA = new Cabling(cables);
    faultsOfB = new Cabling(cables);
    a = nodes.start(otherHosts(paths, 1) + settings, faultsOfA, RdmaMetricsSetup.create(metersOfA));
    b = nodes.start(otherHosts(paths, 2) + settings, faultsOfB);
    Nodes.join(a, b);
    onA = get(a.rdma().allocate(REGION_BYTES));
    onB = get(b.rdma().allocate(REGION_BYTES));
  }

  /** Path N has the subnet 127.N.0.0. */
  static String otherHosts(int paths, int host) {
    return IntStream.range(1, paths)
        .mapToObj(path -> "\"127.%d.0.%d\"".formatted(path, host))
        .collect(Collectors.joining(",", "remora.tcp.other-hosts = [", "]\n"));
  }

  static ConditionFactory await() {
    return Awaitility.await()
        .atMost(PATIENCE.dividedBy(4))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(2))
        .pollInSameThread();
  }

  /** A node's outbound paths that are up. */
  static List<RdmaConnection> pathsUp(Member from) {
    return get(from.rdma().connections()).stream()
        .filter(it -> it.isOutbound() && it.state().equals("RTS"))
        .toList();
  }

  /** Repairs everything, and leaves the nodes with no connection and no memory of their paths. */
  void reset() {
    faultsOfA.heal();
    faultsOfB.heal();
    for (Cable cable : cables) {
      cable.onLinkBytes = _ -> {};
      cable.bytesPerSecond = 0;
      cable.restore();
    }
    get(a.rdma().disconnect(b.address()));
    get(b.rdma().disconnect(a.address()));
    await().until(() -> cables.stream().allMatch(it -> it.openConnections() == 0));
    cables.forEach(it -> it.linkBytes.set(0));
  }

  /** Keeps the peer at work until all paths are up, and each has carried a few pings. */
  void connectAll() {
    awaitAtWork(cables.size());
    for (Cable cable : cables) {
      long enough = cable.channelBytes.get() + 150;
      await().until(() -> touch() && cable.channelBytes.get() > enough);
    }
  }

  void awaitAtWork(int pathsUp) {
    await().until(() -> touch() && pathsUp(a).size() == pathsUp);
  }

  /** Gives the peer a little work, since the paths of an idle one are left alone. */
  boolean touch() {
    return get(run(RdmaOp.get(onB.buffer().slice(0, 0), onA.buffer()))).bytes() == 0;
  }

  CompletableFuture<RdmaResult.Completed> run(RdmaOp op) {
    return a.rdma().run(op).toCompletableFuture();
  }

  /** A move of the whole region, whose source has been given new bytes. */
  RdmaOp freshMove(boolean put) {
    Bytes.fill((put ? onA : onB).segment(), ++seed);
    return put ? RdmaOp.put(onA.buffer(), onB.buffer()) : RdmaOp.get(onB.buffer(), onA.buffer());
  }

  RdmaOp.Put put(long offset, long bytes) {
    return RdmaOp.put(onA.buffer().slice(offset, bytes), onB.buffer().slice(offset, bytes));
  }

  void assertSameBytes() {
    Bytes.assertSame(onB.segment(), onA.segment());
  }

  /** Runs a fault once, when that path's link has read so many more bytes, and before they pass. */
  CompletableFuture<Void> after(int path, long bytes, Runnable fault) {
    var reached = new CompletableFuture<Void>();
    CompletableFuture<Void> dealt = reached.thenRun(fault);
    var left = new AtomicLong(bytes);
    cables.get(path).onLinkBytes =
        count -> {
          if (left.addAndGet(-count) <= 0) {
            reached.complete(null);
          }
        };
    return dealt;
  }

  /** The sum of the first node's meters with that name and these tags. */
  double meter(String name, String... tags) {
    return metersOfA.find(name).tags(tags).meters().stream()
        .mapToDouble(it -> it.measure().iterator().next().getValue())
        .sum();
  }

  @Override
  public void close() throws IOException {
    cables.forEach(Cable::restore);
    nodes.close();
    for (Cable cable : cables) {
      cable.close();
    }
  }
}
