package dev.remora.it;

import static dev.remora.RdmaInternals.handleOf;
import static dev.remora.Results.PATIENCE;
import static dev.remora.Results.failure;
import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.Grant;
import dev.remora.InboxOptions;
import dev.remora.Rdma;
import dev.remora.RdmaArrival;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaInbox;
import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.RdmaResult.Reason;
import dev.remora.RegionOptions;
import dev.remora.Results;
import dev.remora.internal.model.Handle;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.MappedFile;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.it.Nodes.Member;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.ref.WeakReference;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.SupervisorStrategy;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How regions and handles end, the same on every transport. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class LifetimeContract {
  private static final Duration LONG = Duration.ofDays(1000);
  private static final Duration SHORT = Duration.ofMillis(50);

  private final String transport;
  private Nodes nodes;
  private Member owner;
  private Rdma home;
  private Member visitor;
  private Rdma user;
  private RdmaBuffer ones;

  LifetimeContract(String transport) {
    this.transport = transport;
  }

  @BeforeAll
  void startNodes() {
    nodes = new Nodes(transport);
    owner = nodes.start();
    home = owner.rdma();
    visitor = nodes.start();
    user = visitor.rdma();
    RdmaRegion source = get(user.allocate(300));
    source.segment().fill((byte) 1);
    ones = source.buffer();
  }

  @AfterAll
  void stop() {
    if (nodes != null) {
      nodes.close();
    }
  }

  private CompletionStage<RdmaResult.Completed> putTo(RdmaBuffer target) {
    return user.put(ones.slice(0, target.size()), target);
  }

  @Test
  void regionsEndWithTheirOwnerEvenOneThatHadStoppedBefore() {
    ActorRef<Void> actor = owner.kit().spawn(Behaviors.empty());
    RegionOptions owned = RegionOptions.defaults().withOwner(actor).withLease(LONG);
    List<RdmaRegion> regions =
        Stream.generate(() -> get(home.allocate(8, owned))).limit(3).toList();
    get(regions.getFirst().release());
    get(putTo(regions.getLast().buffer()));

    owner.kit().stop(actor, PATIENCE);

    regions.forEach(region -> get(region.whenReleased()));
    refusal(putTo(regions.getLast().buffer()), Reason.STALE_HANDLE);
    get(get(home.register(Arena.ofAuto().allocate(8), owned)).whenReleased());
  }

  @Test
  void regionOwnedByAChildEndsWithEachSupervisedRestart() {
    TestProbe<RdmaRegion> made = owner.kit().createTestProbe();
    Behavior<String> worker =
        Behaviors.setup(
            context -> {
              ActorRef<Void> anchor = context.spawnAnonymous(Behaviors.empty());
              home.allocate(8, RegionOptions.defaults().withOwner(anchor))
                  .thenAccept(made.ref()::tell);
              home.allocate(16, RegionOptions.defaults().withOwner(context.getSelf()))
                  .thenAccept(made.ref()::tell);
              return Behaviors.receiveMessage(
                  crash -> {
                    throw new IllegalStateException(crash);
                  });
            });
    var actor =
        owner
            .kit()
            .spawn(
                Behaviors.supervise(worker)
                    .onFailure(SupervisorStrategy.restart().withLoggingEnabled(false)));
    List<RdmaRegion> first =
        made.receiveSeveralMessages(2, PATIENCE).stream()
            .sorted(Comparator.comparingLong(it -> it.buffer().size()))
            .toList();

    actor.tell("crash");

    made.receiveSeveralMessages(2, PATIENCE);
    get(first.getFirst().whenReleased());
    get(putTo(first.getLast().buffer()));
  }

  @Test
  void leasesEndRegionsAndGrants() {
    RdmaRegion leased = get(home.allocate(8, RegionOptions.defaults().withLease(SHORT)));
    get(leased.whenReleased());
    refusal(putTo(leased.buffer()), Reason.STALE_HANDLE);

    RdmaRegion region = get(home.allocate(8));
    RdmaBuffer brief = get(region.share(Grant.readWrite().withLease(SHORT)));
    RdmaBuffer lasting = get(region.share(Grant.readWrite().withLease(LONG)));
    await()
        .atMost(PATIENCE)
        .until(() -> Results.resultOf(putTo(brief)) instanceof RdmaResult.Failed);
    refusal(putTo(brief), Reason.STALE_HANDLE);
    get(putTo(lasting));
  }

  @Test
  void grantReachesItsRangeAndNoEditMakesItWider() {
    RdmaRegion region = get(home.allocate(300));
    RdmaBuffer middle = get(region.share(Grant.readWrite().withRange(100, 100)));
    RdmaBuffer readOnly = get(region.share(Grant.readOnly()));

    for (RdmaBuffer forged : List.of(widened(middle, 200), widened(readOnly, 300))) {
      for (var attempt : List.of(putTo(forged), user.get(ones.slice(0, forged.size()), forged))) {
        RdmaResult.Failed failed = (RdmaResult.Failed) Results.resultOf(attempt);
        assertThat(failed.reason()).isIn(Reason.ACCESS_DENIED, Reason.STALE_HANDLE);
      }
    }
    Bytes.assertZero(region.segment());

    get(putTo(middle));
    assertThat(region.segment().toArray(ValueLayout.JAVA_BYTE))
        .satisfies(
            bytes ->
                assertThat(IntStream.range(0, 300))
                    .allMatch(i -> bytes[i] == (i / 100 == 1 ? 1 : 0)));
  }

  /** The handle with more bytes and the right to write, behind a right checksum. */
  private static RdmaBuffer widened(RdmaBuffer buffer, long size) {
    Handle handle = handleOf(buffer);
    GrantRef ref = handle.grant();
    var claim = new GrantRef(ref.slot(), ref.key(), ref.base(), ref.rkey(), size, false);
    return RdmaBuffer.fromBytes(
        RdmaInternals.buffer(new Handle(handle.owner(), claim, 0, size)).toBytes());
  }

  @Test
  void readOnlyHandleIsASourceAndNeverATarget() {
    RdmaRegion region = filled(home, 300, 1);
    RdmaBuffer readOnly = get(region.share(Grant.readOnly()));
    RdmaRegion copy = get(user.allocate(300));

    refusal(putTo(readOnly), Reason.ACCESS_DENIED);
    refusal(user.get(ones, readOnly), Reason.ACCESS_DENIED);

    get(user.get(readOnly, copy.buffer()));
    Bytes.assertSame(copy.segment(), Bytes.fill(Arena.ofAuto().allocate(300), 1));
  }

  @Test
  void readOnlyFileMappingIsServed(@TempDir Path folder) throws IOException {
    MemorySegment content = Bytes.fill(Arena.ofAuto().allocate(100_000), 1);
    Path file = Files.write(folder.resolve("data"), content.toArray(ValueLayout.JAVA_BYTE));
    try (FileChannel channel = FileChannel.open(file);
        Arena arena = Arena.ofShared()) {
      RdmaRegion mapped =
          get(home.register(channel.map(FileChannel.MapMode.READ_ONLY, 0, 100_000, arena)));
      RdmaRegion copy = get(user.allocate(100_000));

      get(user.get(mapped.buffer(), copy.buffer()));

      Bytes.assertSame(copy.segment(), content);
      refusal(mapped.share(Grant.readWrite()), Reason.ACCESS_DENIED);
      get(mapped.release());
    }
  }

  @Test
  void closingAnArenaEndsItsRegionsBeforeTheirMemoryIsFreed() {
    // The memory outlives the arena, so that the test can see what its next user would.
    MemorySegment memory = Arena.ofAuto().allocate(600);
    List<RdmaRegion> regions = new ArrayList<>();
    List<RdmaBuffer> handles = new ArrayList<>();
    List<RdmaResult> putsAtTheFree = new ArrayList<>();
    try (Arena arena = Arena.ofShared()) {
      // The second part joins the arena after the first has been registered.
      for (int at = 0; at < 600; at += 300) {
        MemorySegment part =
            memory
                .asSlice(at, 300)
                .reinterpret(
                    arena,
                    _ -> handles.forEach(it -> putsAtTheFree.add(Results.resultOf(putTo(it)))));
        get(get(home.register(part)).release());
        regions.add(get(home.register(part)));
        handles.add(regions.getLast().buffer());
        handles.add(get(regions.getLast().share(Grant.readWrite())));
      }
    }

    assertThat(putsAtTheFree)
        .hasSize(8)
        .allMatch(
            it -> it instanceof RdmaResult.Failed failed && failed.reason() == Reason.STALE_HANDLE);
    Bytes.assertZero(memory);
    regions.forEach(region -> get(region.whenReleased()));
  }

  @Test
  void closingAnArenaDoesNotWaitForAPostedBuffer() {
    MemorySegment memory = Arena.ofAuto().allocate(300);
    TestProbe<RdmaArrival> arrivals = owner.kit().createTestProbe();
    RdmaInbox inbox =
        get(home.openInbox(InboxOptions.defaults().withMaxMessageSize(300), arrivals.ref()));
    RdmaRegion region;
    try (Arena arena = Arena.ofShared()) {
      region = get(home.register(memory.reinterpret(arena, null)));
      get(home.postReceive(inbox, region.buffer()));
    }

    failure(putTo(region.buffer()), Reason.STALE_HANDLE);
    Bytes.assertZero(memory);
    get(home.closeInbox(inbox));
    get(region.whenReleased());
  }

  @Test
  void anotherNodesAllocationEndsTheRegionsRegisteredOverIt() {
    RdmaRegion allocated = get(user.allocate(300));
    RdmaRegion registered = get(home.register(allocated.segment()));

    get(allocated.release());

    refusal(putTo(registered.buffer()), Reason.STALE_HANDLE);
    get(registered.whenReleased());
  }

  @Test
  void putFromATruncatedFileEndsAtOnceAndBlocksNothing() throws IOException {
    RdmaRegion target = get(home.allocate(512));
    try (var file = new MappedFile(256 << 10)) {
      RdmaRegion source = get(user.register(file.memory()));
      get(putTo(target.buffer().slice(0, 64)));
      int links = visitor.faults().links.get();
      file.truncate();

      RdmaResult result =
          Results.resultOf(user.put(source.buffer().slice(128 << 10, 512), target.buffer()));

      // A NIC keeps the pages that it has pinned.
      if (!transport.equals("verbs") || result instanceof RdmaResult.Failed) {
        assertThat(result)
            .isInstanceOfSatisfying(
                RdmaResult.Failed.class,
                failed -> {
                  assertThat(failed.reason()).isEqualTo(Reason.INVALID);
                  assertThat(failed.message()).contains("truncated");
                });
      }
      get(putTo(target.buffer().slice(0, 64)));
      assertThat(visitor.faults().links).hasValue(links);
      get(source.release());
    }
  }

  @Test
  void automaticArenasAreCollectedAfterTheirRelease() {
    TestProbe<RdmaArrival> arrivals = owner.kit().createTestProbe();
    RdmaInbox inbox =
        get(home.openInbox(InboxOptions.defaults().withMaxMessageSize(8192), arrivals.ref()));
    RdmaBuffer far = get(home.allocate(8192)).buffer();
    RdmaBuffer near = get(user.allocate(8192)).buffer();
    RdmaRegion dead = get(home.allocate(8192));
    get(dead.release());

    assertCollected(
        List.of(
            usedOnce(user, it -> RdmaOp.batch(Collections.nCopies(20, RdmaOp.put(it, far)))),
            usedOnce(
                user, it -> RdmaOp.sequence(List.of(RdmaOp.put(it, far), RdmaOp.get(far, it)))),
            usedOnce(user, it -> RdmaOp.put(it, dead.buffer())),
            usedOnce(home, it -> RdmaOp.put(near, it)),
            usedOnce(home, it -> RdmaOp.get(it, near)),
            usedOnce(user, it -> RdmaOp.put(it, far)),
            usedOnce(user, it -> RdmaOp.put(it, near)),
            usedOnce(user, it -> RdmaOp.send(it, inbox))));
    get(home.closeInbox(inbox));
  }

  @Test
  void automaticArenaIsCollectedAfterALongTransferHasFailed() {
    RdmaRegion dead = get(home.allocate(16 << 20));
    get(dead.release());

    assertCollected(List.of(usedOnce(user, 16 << 20, it -> RdmaOp.put(it, dead.buffer()))));
  }

  private WeakReference<MemorySegment.Scope> usedOnce(Rdma node, Function<RdmaBuffer, RdmaOp> op) {
    return usedOnce(node, 8192, op);
  }

  private WeakReference<MemorySegment.Scope> usedOnce(
      Rdma node, int size, Function<RdmaBuffer, RdmaOp> op) {
    MemorySegment memory = Arena.ofAuto().allocate(size);
    RdmaRegion region = get(node.register(memory, RegionOptions.defaults().withLease(LONG)));
    Results.resultOf(user.run(op.apply(region.buffer()).withTimeout(LONG)));
    get(region.release());
    return new WeakReference<>(memory.scope());
  }

  private static void assertCollected(List<WeakReference<MemorySegment.Scope>> scopes) {
    await()
        .atMost(Duration.ofSeconds(20))
        .untilAsserted(
            () -> {
              System.gc();
              assertThat(scopes.stream().map(it -> it.refersTo(null))).containsOnly(true);
            });
  }

  @Test
  void revocationKillsOneGrantWithItsSlicesAndNoOther() {
    RdmaRegion region = get(home.allocate(100));
    RdmaBuffer revoked = get(region.share(Grant.readWrite()));
    RdmaBuffer kept = get(region.share(Grant.readWrite()));

    get(region.revoke(revoked.slice(1, 1)));
    get(region.revoke(revoked));

    refusal(putTo(revoked), Reason.STALE_HANDLE);
    refusal(putTo(revoked.slice(10, 10)), Reason.STALE_HANDLE);
    Bytes.assertZero(region.segment());
    get(putTo(kept));
    get(region.release());
    refusal(putTo(kept), Reason.STALE_HANDLE);
  }

  @Test
  void wrongGrantsAreRefusedWithTheirValues() {
    RdmaRegion region = get(home.allocate(100));
    assertThat(refusal(region.share(Grant.readOnly().withRange(90, 11)), Reason.INVALID))
        .contains("11 bytes at offset 90", "100 bytes");
    refusal(region.revoke(ones), Reason.INVALID);
    refusal(region.revoke(get(home.allocate(8)).buffer()), Reason.INVALID);
    get(region.release());
    refusal(region.share(Grant.readOnly()), Reason.STALE_HANDLE);
    refusal(region.handOver(LONG), Reason.STALE_HANDLE);
  }

  @Test
  void handedOverRegionOutlivesItsOwnerUntilItsHolderReleasesIt() {
    ActorRef<Void> actor = owner.kit().spawn(Behaviors.empty());
    RegionOptions owned = RegionOptions.defaults().withOwner(actor);
    RdmaRegion region = get(home.allocate(8, owned));
    RdmaRegion sibling = get(home.allocate(8, owned));
    RdmaBuffer given = get(region.handOver(LONG));
    owner.kit().stop(actor, PATIENCE);
    get(sibling.whenReleased());

    refusal(user.release(region.buffer()), Reason.ACCESS_DENIED);
    get(putTo(given));
    get(user.release(given));

    assertThat(region.whenReleased().toCompletableFuture()).isDone();
    failure(putTo(given), Reason.STALE_HANDLE);
    get(user.release(given));
    get(home.release(given));
  }

  @Test
  void handedOverRegionThatNobodyReleasesEndsWithItsLease() {
    RdmaRegion region = get(home.allocate(8));
    get(region.handOver(SHORT));
    get(region.whenReleased());
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 100_000})
  void reusedMemoryIsZero(int size) {
    for (int i = 0; i < 3; i++) {
      RdmaRegion region = get(home.allocate(size));
      Bytes.assertZero(region.segment());
      Bytes.fill(region.segment(), 1);
      get(region.release());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void releaseInMidTrafficGivesEachOperationOneResultAndThenNoByteMoves(boolean puts) {
    int size = 256 << 10;
    MemorySegment memory = Arena.ofAuto().allocate(size);
    RdmaRegion target = get((puts ? home : user).register(memory));
    RdmaRegion source = filled(puts ? user : home, size, 1);
    RdmaOp op = RdmaOp.copy(source.buffer(), target.buffer()).withTimeout(PATIENCE);
    get(user.run(op));
    var under =
        Stream.generate(() -> user.run(op)).limit(transport.equals("verbs") ? 60 : 2000).toList();

    get(target.release());
    memory.fill((byte) 0);
    get(source.release());

    for (var each : under) {
      if (Results.resultOf(each) instanceof RdmaResult.Failed failed) {
        assertThat(puts).as("a release waits for local operations, but %s", failed).isTrue();
        assertThat(failed.reason()).isEqualTo(Reason.STALE_HANDLE);
      }
    }
    refusal(user.run(op), Reason.STALE_HANDLE);
    Bytes.assertZero(memory);
  }

  @Test
  void oneBadHandleAmongAHundredGoodPutsFailsAlone() {
    RdmaRegion target = get(home.allocate(100));
    RdmaRegion dead = get(home.allocate(1));
    get(dead.release());

    var puts =
        IntStream.rangeClosed(0, 100)
            .mapToObj(
                i -> putTo(i == 50 ? dead.buffer() : target.buffer().slice(i < 50 ? i : i - 1, 1)))
            .collect(Collectors.toCollection(ArrayList::new));

    refusal(puts.remove(50), Reason.STALE_HANDLE);
    puts.forEach(Results::get);
    assertThat(target.segment().toArray(ValueLayout.JAVA_BYTE)).containsOnly(1);
  }
}
