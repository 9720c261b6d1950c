package dev.remora.internal.verbs.rc;

import static dev.remora.internal.transport.spi.Verb.READ;
import static dev.remora.internal.transport.spi.Verb.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.PendingLink;
import dev.remora.internal.transport.spi.Verb;
import dev.remora.internal.verbs.TestSettings;
import dev.remora.internal.verbs.core.Handshakes;
import java.lang.foreign.Arena;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a link does beyond the contract. */
@Tag("verbs")
class RcLinkTest {
  private TestNode node;
  private TestConnection connection;

  private void connect(TestSettings settings) {
    node = settings.node();
    connection = new TestConnection(node.device(), node.device());
  }

  @AfterEach
  void close() {
    if (connection != null) {
      connection.close();
    }
    if (node != null) {
      node.close();
    }
  }

  @Test
  void chunkIsClampedToTheLargestMessageOfThePeer() {
    node = new TestSettings().maxChunkBytes(1L << 40).node();
    PendingLink pending = node.device().dial(TestNode.newPoller());
    var real = LinkEndpoints.fromBytes(node.device().accept(pending.offer()).answer());
    var modest =
        new LinkEndpoints(limited(real.writes(), 5000), limited(real.reads(), 5000), real.probe());

    Link link = pending.connect(modest.toBytes()).toCompletableFuture().join();

    assertThat(link.chunkBytes()).isEqualTo(5000);
    assertThat(link.state()).isEqualTo("RTS");
    link.close((_, _, _) -> {});
    assertThat(link.state()).isEqualTo("ERR");
  }

  private static Endpoint limited(Endpoint real, long maxMessageBytes) {
    return new Endpoint(
        real.gid(),
        real.lid(),
        real.routed(),
        real.queuePair(),
        real.psn(),
        real.mtuBytes(),
        real.reads(),
        maxMessageBytes);
  }

  @ParameterizedTest
  @CsvSource({"1,0", "3,64", "100000000,100000"})
  void anyQueueDepthAndInlineSizeWorkAcrossThePsnWrap(int depth, int inlineBytes) {
    connect(
        new TestSettings()
            .sendQueueDepth(depth)
            .maxInlineBytes(inlineBytes)
            .psn(Handshakes.NUMBERS - 5));
    Grant source = node.allocate(5050);
    Grant target = node.allocate(5050);
    Bytes.fill(source.memory(), 1);
    List<RecordedTransfer> puts = new ArrayList<>();
    for (int size = 1, at = 0; size <= 100; at += size++) {
      puts.add(connection.add(WRITE, source, at, target.ref(), at, size));
    }
    connection.finish();

    puts.forEach(RecordedTransfer::assertCompleted);
    Bytes.assertSame(target.memory(), source.memory());
  }

  @Test
  void linkIsHandedOverOnlyAfterTheSettleTime() {
    Duration settleTime = Duration.ofMillis(500);
    node = new TestSettings().settleTime(settleTime).node();
    PendingLink pending = node.device().dial(TestNode.newPoller());
    byte[] answer = node.device().accept(pending.offer()).answer();

    long start = System.nanoTime();
    pending.connect(answer).toCompletableFuture().join().close((_, _, _) -> {});

    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(settleTime);
  }

  @ParameterizedTest
  @CsvSource({"WRITE,8", "WRITE,4096", "READ,8"})
  void closedLocalSegmentFailsItsChunkAndNotTheLink(Verb verb, int size) {
    connect(new TestSettings());
    Grant remote = node.allocate(size);
    Grant local;
    try (Arena arena = Arena.ofShared()) {
      local = node.grant(Bytes.fill(arena.allocate(size), 1));
    }
    Link link = connection.queue().link();

    assertThat(connection.run(verb, local, remote.ref()).assertFailed(Fault.INVALID).touched())
        .isFalse();
    assertThat(connection.queue().link()).isSameAs(link);
    Bytes.assertZero(remote.memory());
  }

  @Test
  void offsetCannotMakeUpForAnEditedBase() {
    connect(new TestSettings());
    Grant source = node.allocate(8);
    Grant target = node.allocate(8);
    Bytes.fill(source.memory(), 1);
    GrantRef ref = target.ref();

    for (long offset : new long[] {-8, Long.MIN_VALUE, Long.MAX_VALUE}) {
      var edited =
          new GrantRef(ref.slot(), ref.key(), ref.base() - offset, ref.rkey(), ref.size(), false);
      RecordedTransfer put = connection.add(WRITE, source, 0, edited, offset, 8);
      connection.finish();
      assertThat(put.assertFailed(Fault.ACCESS_DENIED).touched()).isFalse();
    }
    Bytes.assertZero(target.memory());
  }

  @Test
  void refusedRequestOfSeveralPacketsMayHaveBeenCutMidway() {
    connect(new TestSettings());
    int mtu = ((SplitLink) connection.queue().link()).mtuBytes();
    Grant dead = node.allocate(2L * mtu);
    node.revoke(dead);

    assertThat(
            connection
                .run(WRITE, node.allocate(mtu), dead.ref())
                .assertFailed(Fault.STALE_HANDLE)
                .touched())
        .isFalse();
    // Another grant, because one that has been refused is not tried again.
    Grant alsoDead = node.allocate(mtu + 1L);
    node.revoke(alsoDead);
    assertThat(
            connection
                .run(WRITE, node.allocate(mtu + 1L), alsoDead.ref())
                .assertFailed(Fault.STALE_HANDLE)
                .touched())
        .isTrue();
  }

  @Test
  void noLocalByteChangesAfterAGetIsCutShort() {
    connect(new TestSettings());
    // The most that is in flight at once, so that no part is left for the next connection.
    long bytes = SendRing.MAX_BYTES;
    Grant source = node.allocate(bytes);
    Grant target = node.allocate(bytes);
    Bytes.fill(source.memory(), 1);
    RecordedTransfer get = connection.add(READ, target, 0, source.ref(), 0, bytes);
    connection.queue().pump(System.nanoTime());

    connection.queue().detach("the test cut it");
    assertThat(get.hasResult()).isTrue();
    target.memory().fill((byte) 0);
    // Moving as much again gives any packet of the first connection its time to arrive.
    connection.run(READ, node.allocate(bytes), source.ref()).assertCompleted();

    Bytes.assertZero(target.memory());
  }

  @ParameterizedTest
  @CsvSource({"WRITE,32", "WRITE,128", "READ,128"})
  void dataPathAllocatesNothing(Verb verb, int chunk) {
    connect(new TestSettings().maxChunkBytes(chunk));
    int requests = 3000;
    Grant local = node.allocate((long) requests * chunk);
    Grant remote = node.allocate((long) requests * chunk);
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    Runnable wake = () -> {};

    // The first rounds link method handles, and a rarely taken path may do so later.
    long least = Long.MAX_VALUE;
    for (int round = 0; round < 5 && least > 0; round++) {
      RecordedTransfer transfer =
          connection.add(verb, local, 0, remote.ref(), 0, (long) requests * chunk);
      long before = threads.getCurrentThreadAllocatedBytes();
      // A request counts at least twice, so the transfer does not end in here.
      for (int steps = 0; steps < requests; ) {
        connection.queue().link().arm(wake);
        steps += connection.queue().pump(System.nanoTime());
      }
      least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
      connection.finish();
      transfer.assertCompleted();
    }
    assertThat(least).isZero();
  }
}
