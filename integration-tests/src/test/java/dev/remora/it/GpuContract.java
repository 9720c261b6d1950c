package dev.remora.it;

import static dev.remora.RdmaInternals.handleOf;
import static dev.remora.Results.PATIENCE;
import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static dev.remora.internal.cuda.TestDriver.IS_REAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.Grant;
import dev.remora.InboxOptions;
import dev.remora.RdmaArrival;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaInbox;
import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaPublication;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.RdmaResult.Reason;
import dev.remora.Results;
import dev.remora.internal.cuda.StandInDriver;
import dev.remora.internal.cuda.TestDriver;
import dev.remora.internal.model.Handle;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.it.Nodes.Member;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * GPU memory at either end. Only the stand-in driver counts its calls and can be made to fail, so
 * on a real GPU the checks that need that are left out.
 */
abstract class GpuContract extends ThreeNodes {
  /** More than all lanes hold at once, and no whole number of chunks. */
  private static final int LONG = (9 << 20) + 5;

  private final int ordinal;
  private final boolean staged;
  private final Set<String> waitingThreads = ConcurrentHashMap.newKeySet();

  GpuContract(String transport, int ordinal, boolean staged) {
    super(transport);
    this.ordinal = IS_REAL ? 0 : ordinal;
    this.staged = staged;
  }

  @BeforeAll
  static void loadDriver() {
    TestDriver.get();
  }

  @BeforeEach
  void watchDriver() {
    StandInDriver.onWait(() -> waitingThreads.add(Thread.currentThread().getName()));
  }

  @AfterEach
  void noPollingThreadHasWaitedForTheGpu() {
    StandInDriver.onWait(() -> {});
    List<String> threads = List.copyOf(waitingThreads);
    waitingThreads.clear();
    assertThat(threads)
        .noneMatch(it -> it.contains("remora.dispatcher") || it.equals("remora-tcp"));
  }

  @AfterAll
  void stoppedNodesLeaveNothingInTheDriver() {
    nodes.close();
    if (!IS_REAL) {
      assertThat(List.of(StandInDriver.contextUsers(), StandInDriver.count("pins")))
          .containsOnly(0L);
    }
  }

  private OnGpu gpu(Member node, long size) {
    return OnGpu.of(node, ordinal, size);
  }

  private void move(Member submitter, RdmaOp op, long bytes) {
    var done = get(run(submitter, op.withTag(3)));
    assertThat(List.of(done.tag(), done.bytes(), done.transport(), done.isStaged()))
        .isEqualTo(List.of(3L, bytes, transport, staged));
  }

  /** Scenario 19. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 8, LONG})
  void putAndGetMoveExactlyTheirBytesWithGpuAtEitherEnd(int size) {
    long unpinned = IS_REAL ? 0 : StandInDriver.count("unpinned_copies");
    for (BiFunction<RdmaBuffer, RdmaBuffer, RdmaOp> kind :
        List.<BiFunction<RdmaBuffer, RdmaBuffer, RdmaOp>>of(RdmaOp::put, RdmaOp::get)) {
      RdmaRegion host = filled(a.rdma(), size, size);
      OnGpu first = gpu(b, size);
      OnGpu second = gpu(a, size);
      RdmaRegion back = get(b.rdma().allocate(size));

      move(a, kind.apply(host.buffer(), first.buffer()), size);
      move(c, kind.apply(first.buffer(), second.buffer()), size);
      move(a, kind.apply(second.buffer(), back.buffer()), size);

      first.assertHolds(host.segment());
      second.assertHolds(host.segment());
      Bytes.assertSame(back.segment(), host.segment());
    }
    if (!IS_REAL) {
      assertThat(StandInDriver.count("unpinned_copies")).isEqualTo(unpinned);
    }
  }

  @Test
  void listsRowsAndGroupsReachGpus() {
    OnGpu table = gpu(b, 64_000).filled(1);
    OnGpu rows = gpu(a, 16_000);
    long[] offsets = LongStream.range(0, 250).map(row -> (999 - row * 3) * 64).toArray();
    move(a, RdmaOp.getRows(table.buffer(), offsets, 64, rows.buffer()), 16_000);
    for (int row = 0; row < offsets.length; row++) {
      Bytes.assertSame(
          rows.bytes().asSlice(row * 64L, 64), table.bytes().asSlice(offsets[row], 64));
    }

    RdmaRegion host = filled(a.rdma(), 10, 2);
    OnGpu joined = gpu(b, 30);
    move(a, RdmaOp.put(List.of(host.buffer(), rows.buffer().slice(0, 20)), joined.buffer()), 30);
    OnGpu tail = gpu(a, 25);
    RdmaRegion head = get(a.rdma().allocate(5));
    move(
        a,
        RdmaOp.sequence(
            List.of(
                RdmaOp.get(joined.buffer(), List.of(head.buffer(), tail.buffer())),
                RdmaOp.batch(
                    List.of(
                        RdmaOp.put(tail.buffer().slice(0, 8), table.buffer()),
                        RdmaOp.put(tail.buffer().slice(8, 8), table.buffer().slice(8, 8)))))),
        46);

    Bytes.assertSame(head.segment(), host.segment().asSlice(0, 5));
    Bytes.assertSame(tail.bytes().asSlice(5), rows.bytes().asSlice(0, 20));
    Bytes.assertSame(table.bytes().asSlice(0, 16), tail.bytes().asSlice(0, 16));
  }

  @Test
  void copiesWithinNodeMayOverlap() {
    OnGpu memory = gpu(a, 3_000_000).filled(1);
    ByteString expected = get(a.rdma().read(memory.buffer().slice(0, 2_500_000)));

    var done =
        get(
            a.rdma()
                .put(memory.buffer().slice(0, 2_500_000), memory.buffer().slice(1000, 2_500_000)));

    assertThat(List.of(done.transport(), done.isStaged())).isEqualTo(List.of("local", false));
    Bytes.assertSame(
        memory.bytes().asSlice(1000, 2_500_000), MemorySegment.ofArray(expected.toArray()));
    assertThatThrownBy(() -> memory.region().segment().fill((byte) 0))
        .isInstanceOf(IllegalStateException.class);
  }

  @Test
  void sendsFromAndToGpusKeepTheirOrderAmongOthers() {
    TestProbe<RdmaArrival> probe = b.kit().createTestProbe();
    RdmaInbox inbox =
        get(
            b.rdma()
                .openInbox(
                    InboxOptions.defaults().withSlots(0).withMaxMessageSize(5000), probe.ref()));
    OnGpu source = gpu(a, 5000).filled(1);
    RdmaRegion host = filled(a.rdma(), 5000, 1);
    List<RdmaBuffer> posted =
        IntStream.range(0, 20)
            .mapToObj(
                i -> i % 3 == 0 ? get(b.rdma().allocate(5000)).buffer() : gpu(b, 5000).buffer())
            .toList();
    posted.forEach(buffer -> b.rdma().postReceive(inbox, buffer));

    var sends =
        IntStream.range(0, 20)
            .mapToObj(
                i ->
                    run(
                        a,
                        RdmaOp.send(i % 2 == 0 ? source.buffer() : host.buffer(), inbox)
                            .withImmediate(i)))
            .toList();

    for (int i = 0; i < 20; i++) {
      RdmaArrival arrival = probe.receiveMessage(PATIENCE);
      assertThat(arrival.immediate()).hasValue(i);
      assertThat(arrival.buffer()).isEqualTo(posted.get(i));
      Bytes.assertSame(MemorySegment.ofArray(arrival.bytes().toArray()), host.segment());
      assertThat(get(sends.get(i)).isStaged()).isEqualTo(i % 2 == 0);
    }
    OnGpu unused = gpu(b, 5000);
    get(b.rdma().postReceive(inbox, unused.buffer()));
    get(b.rdma().closeInbox(inbox));
    get(unused.region().release());
  }

  private RdmaInbox inboxWithoutSlots(ActorRef<RdmaArrival> receiver, int maxBytes) {
    return get(
        b.rdma()
            .openInbox(
                InboxOptions.defaults().withSlots(0).withMaxMessageSize(maxBytes), receiver));
  }

  /** Makes a connection that is older than the inbox's first GPU buffer. */
  private void connect(Member sender, RdmaInbox inbox) {
    get(b.rdma().postReceive(inbox, get(b.rdma().allocate(inbox.maxMessageSize())).buffer()));
    get(run(sender, RdmaOp.signal(inbox, 0)));
  }

  @Test
  void completedSendIsInItsGpuBuffer() {
    int size = 1 << 20;
    RdmaInbox inbox = inboxWithoutSlots(b.kit().<RdmaArrival>createTestProbe().ref(), size);
    connect(a, inbox);
    for (Member sender : List.of(a, b, c, a)) {
      RdmaRegion source = filled(sender.rdma(), size, 1);
      OnGpu target = gpu(b, size);
      get(b.rdma().postReceive(inbox, target.buffer()));

      get(run(sender, RdmaOp.send(source.buffer(), inbox)));

      target.assertHolds(source.segment());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"connected", "new", "local"})
  void sendFailsIfTheDriverFailsItsCopy(String senderIs) {
    StandInDriver.load();
    Member sender = senderIs.equals("local") ? b : a;
    RdmaInbox inbox = inboxWithoutSlots(b.kit().<RdmaArrival>createTestProbe().ref(), 64);
    if (senderIs.equals("connected")) {
      connect(sender, inbox);
    }
    get(b.rdma().postReceive(inbox, gpu(b, 64).buffer()));
    StandInDriver.failNextCopy();

    var send = run(sender, RdmaOp.send(filled(sender.rdma(), 64, 1).buffer(), inbox));

    assertThat(Results.resultOf(send))
        .isInstanceOfSatisfying(
            RdmaResult.Failed.class,
            it -> assertThat(it.outcome()).isEqualTo(RdmaResult.Outcome.UNKNOWN));
    assertThat(Results.failure(b.rdma().whenInboxClosed(inbox), Reason.TRANSPORT_ERROR).message())
        .contains("CUDA_ERROR_ILLEGAL_ADDRESS");
  }

  @Test
  void sendIntoGpuBufferCompletesThoughItsReceiverStopsOnIt() {
    OnGpu target = gpu(b, 64);
    for (int round = 0; round < 10; round++) {
      Member sender = round % 2 == 0 ? a : b;
      RdmaInbox inbox =
          inboxWithoutSlots(b.kit().spawn(Behaviors.receiveMessage(_ -> Behaviors.stopped())), 64);
      get(b.rdma().postReceive(inbox, target.buffer()));

      get(run(sender, RdmaOp.send(filled(sender.rdma(), 64, round).buffer(), inbox)));
    }
  }

  @Test
  void notificationComesAfterItsBytesAreOnTheGpu() {
    TestProbe<RdmaArrival> probe = b.kit().createTestProbe();
    RdmaInbox inbox = get(b.rdma().openInbox(InboxOptions.defaults(), probe.ref()));
    OnGpu source = gpu(a, LONG).filled(1);
    OnGpu target = gpu(b, LONG);
    long flushes = IS_REAL ? 0 : StandInDriver.count("flushes");

    var put = run(a, RdmaOp.put(source.buffer(), target.buffer()).notifying(inbox, 7));

    assertThat(probe.receiveMessage(PATIENCE).immediate()).hasValue(7);
    target.assertHolds(source.bytes());
    if (!IS_REAL) {
      assertThat(StandInDriver.count("flushes") > flushes)
          .as("only GPU 0 needs a flush")
          .isEqualTo(ordinal == 0);
    }
    assertThat(get(put).bytes()).isEqualTo(LONG);
  }

  @Test
  void deadReadOnlyAndEditedHandlesChangeNothing() {
    RdmaRegion source = filled(a.rdma(), 64, 1);
    OnGpu target = gpu(b, 64);
    RdmaBuffer part = get(target.region().share(Grant.readWrite().withRange(8, 8)));
    move(a, RdmaOp.put(source.buffer().slice(0, 8), part), 8);
    Bytes.assertSame(target.bytes().asSlice(8, 8), source.segment().asSlice(0, 8));
    target.clear();
    get(target.region().revoke(part));
    Handle real = handleOf(target.buffer());
    GrantRef it = real.grant();
    RdmaBuffer asHost =
        RdmaInternals.buffer(
            new Handle(
                real.owner(),
                new GrantRef(it.slot(), it.key(), it.base(), 0, it.size(), false),
                0,
                64));

    refusal(run(a, RdmaOp.put(source.buffer().slice(0, 8), part)), Reason.STALE_HANDLE);
    refusal(
        run(a, RdmaOp.put(source.buffer(), get(target.region().share(Grant.readOnly())))),
        Reason.ACCESS_DENIED);
    refusal(run(a, RdmaOp.fetchAdd(target.buffer().slice(5, 8), 1)), Reason.UNSUPPORTED);
    refusal(run(b, RdmaOp.put(asHost, source.buffer())), Reason.ACCESS_DENIED);
    assertThat(Results.resultOf(run(a, RdmaOp.put(source.buffer(), asHost))))
        .isInstanceOf(RdmaResult.Failed.class);
    get(target.region().release());
    refusal(run(a, RdmaOp.put(source.buffer(), target.buffer())), Reason.STALE_HANDLE);

    target.assertHolds(Arena.ofAuto().allocate(64));
    assertThat(RdmaBuffer.fromBytes(target.buffer().toBytes()))
        .isEqualTo(target.buffer())
        .matches(RdmaBuffer::isGpu);
  }

  @Test
  void driverErrorFailsItsOperationAndNoLaterOne() {
    OnGpu source = gpu(a, 64).filled(1);
    StandInDriver.failNextCopy();

    assertThat(refusal(a.rdma().read(source.buffer()), Reason.TRANSPORT_ERROR))
        .contains("CUDA_ERROR_ILLEGAL_ADDRESS");

    Bytes.assertSame(
        MemorySegment.ofArray(get(a.rdma().read(source.buffer())).toArray()), source.bytes());
    if (staged) {
      StandInDriver.failNextCopy();
      var put = run(b, RdmaOp.put(filled(b.rdma(), 64, 2).buffer(), source.buffer()));
      assertThat(Results.failure(put, Reason.TRANSPORT_ERROR).outcome())
          .isEqualTo(RdmaResult.Outcome.UNKNOWN);
    }
    assertThat(refusal(a.rdma().registerCuda(4096, 1, ordinal), Reason.INVALID))
        .contains("no such address");
  }

  @Test
  void manyPutsAtOnceCompleteAndReleaseCutsOffTheRest() {
    OnGpu source = gpu(a, 200 * 64).filled(1);
    OnGpu target = gpu(b, 200 * 64);
    LongStream.range(0, 200)
        .mapToObj(
            i ->
                run(
                    a,
                    RdmaOp.put(
                        source.buffer().slice(i * 64, 64), target.buffer().slice(i * 64, 64))))
        .toList()
        .forEach(Results::get);
    target.assertHolds(source.bytes());

    var racing =
        Stream.generate(() -> run(a, RdmaOp.put(source.buffer(), target.buffer())))
            .limit(50)
            .toList();
    get(target.region().release());
    target.clear();

    racing.forEach(Results::resultOf);
    target.assertHolds(Arena.ofAuto().allocate(200 * 64));
  }

  @Test
  void releaseOfThisNodesEndsWaitsForTheirOperations() {
    OnGpu source = gpu(a, LONG).filled(1);
    RdmaRegion host = filled(a.rdma(), LONG, 1);
    OnGpu first = gpu(b, LONG);
    OnGpu second = gpu(b, LONG);

    var puts =
        List.of(
            run(a, RdmaOp.put(source.buffer(), first.buffer())),
            run(a, RdmaOp.put(host.buffer(), second.buffer())));
    List.of(source.region().release(), host.release()).forEach(Results::get);

    puts.forEach(Results::get);
    first.assertHolds(source.bytes());
    second.assertHolds(source.bytes());
  }

  @Test
  void windowsAreUsedAgain() {
    OnGpu source = gpu(a, 30_000);
    OnGpu target = gpu(b, 30_000);
    long pins = StandInDriver.count("pins");

    for (int i = 0; i < 60; i++) {
      get(run(a, RdmaOp.put(source.buffer(), target.buffer())));
    }

    assertThat(StandInDriver.count("pins") - pins).isLessThan(30);
  }

  @Test
  void sendsToFullInboxHoldFewWindowsAndKeepTheirDeadlines() {
    TestProbe<RdmaArrival> probe = b.kit().createTestProbe();
    RdmaInbox inbox = get(b.rdma().openInbox(InboxOptions.defaults().withSlots(1), probe.ref()));
    OnGpu source = gpu(a, 50_000);
    long pins = StandInDriver.count("pins");

    var sends =
        Stream.generate(() -> run(a, RdmaOp.send(source.buffer(), inbox))).limit(30).toList();
    refusal(
        a.rdma().run(RdmaOp.signal(inbox, 1).withTimeout(Duration.ofMillis(100))), Reason.TIMEOUT);
    sends.forEach(_ -> probe.receiveMessage(PATIENCE).release());

    sends.forEach(Results::get);
    assertThat(StandInDriver.count("pins") - pins).isBetween(1L, 8L);
  }

  @Test
  void publicationAndBroadcastGoFromAndToGpuMemory() {
    OnGpu source = gpu(a, LONG).filled(41);
    OnGpu fetched = gpu(b, LONG);
    OnGpu pushed = gpu(c, LONG);

    RdmaPublication publication = get(a.rdma().publish(source.buffer()));
    assertThat(get(b.rdma().fetch(publication, fetched.buffer())).isStaged()).isTrue();
    get(a.rdma().withdraw(publication));
    get(run(b, RdmaOp.broadcast(fetched.buffer(), List.of(pushed.buffer()))));

    fetched.assertHolds(source.bytes());
    pushed.assertHolds(source.bytes());
  }
}
