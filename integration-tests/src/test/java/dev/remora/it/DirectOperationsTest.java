package dev.remora.it;

import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.Grant;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaConnection;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.RdmaResult.Reason;
import dev.remora.Results;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.wire.Wire;
import dev.remora.it.Nodes.Member;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Small operations that the caller's thread runs, and large ones that several pollers share. */
class DirectOperationsTest {
  private static final Nodes NODES = new Nodes("shm");
  private static final Member A = NODES.start("remora.threads = 2");
  private static final Member B = NODES.start();

  private final RdmaRegion source = filled(A.rdma(), 64, 1);
  private final RdmaRegion target = get(B.rdma().allocate(64));

  @AfterAll
  static void stop() {
    NODES.close();
  }

  @BeforeEach
  void connect() {
    get(A.rdma().get(target.buffer(), get(A.rdma().allocate(64)).buffer()));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void smallOperationsAreCompleteWhenTheyReturnAndPostNothing(boolean local) {
    RdmaRegion far = local ? get(A.rdma().allocate(64)) : target;
    get(A.rdma().put(far.buffer().slice(0, 0), source.buffer()));
    RdmaRegion back = get(A.rdma().allocate(64));
    int posts = A.faults().posts.get();

    var put =
        A.rdma().run(RdmaOp.put(source.buffer(), far.buffer()).withTag(7)).toCompletableFuture();
    var got = A.rdma().get(far.buffer(), back.buffer()).toCompletableFuture();
    var added = A.rdma().run(RdmaOp.fetchAdd(far.buffer().slice(8, 8), 3)).toCompletableFuture();

    assertThat(List.of(put, got, added)).allMatch(CompletableFuture::isDone);
    assertThat(get(put))
        .extracting(RdmaResult::tag, RdmaResult.Completed::bytes, RdmaResult.Completed::transport)
        .containsExactly(7L, 64L, local ? "local" : "shm");
    Bytes.assertSame(back.segment(), source.segment());
    long before = source.segment().get(ValueLayout.JAVA_LONG, 8);
    assertThat(get(added).previous()).isEqualTo(before);
    assertThat(far.segment().get(ValueLayout.JAVA_LONG, 8)).isEqualTo(before + 3);
    assertThat(A.faults().posts).hasValue(posts);
  }

  @Test
  void deadOrNarrowHandlesAreRefusedAsOnAnyOtherWay() {
    RdmaBuffer revoked = get(target.share(Grant.readWrite()));
    get(target.revoke(revoked));

    refusal(A.rdma().put(source.buffer(), revoked), Reason.STALE_HANDLE);
    refusal(
        A.rdma().put(source.buffer(), get(target.share(Grant.readOnly()))), Reason.ACCESS_DENIED);
    refusal(A.rdma().put(source.buffer(), target.buffer().slice(0, 63)), Reason.INVALID);
    refusal(A.rdma().run(RdmaOp.fetchAdd(target.buffer().slice(4, 8), 1)), Reason.INVALID);
    get(source.release());
    refusal(A.rdma().put(source.buffer(), target.buffer()), Reason.STALE_HANDLE);

    Bytes.assertZero(target.segment());
  }

  @Test
  void noByteMovesAfterARevocationThatRacesWithCallers() {
    for (int round = 0; round < 20; round++) {
      RdmaBuffer word = get(target.share(Grant.readWrite().withRange(0, 8)));
      long before = target.segment().get(ValueLayout.JAVA_LONG, 0);
      var started = new CompletableFuture<Boolean>();
      List<CompletableFuture<Long>> callers =
          Stream.generate(
                  () ->
                      CompletableFuture.supplyAsync(
                          () -> addUntilRefused(word, started),
                          task -> Thread.ofPlatform().start(task)))
              .limit(2)
              .toList();
      get(started);

      get(target.revoke(word));
      long atRevocation = target.segment().get(ValueLayout.JAVA_LONG, 0);

      assertThat(before + callers.stream().mapToLong(Results::get).sum())
          .isEqualTo(atRevocation)
          .isEqualTo(target.segment().get(ValueLayout.JAVA_LONG, 0));
    }
  }

  private static long addUntilRefused(RdmaBuffer word, CompletableFuture<Boolean> started) {
    long count = 0;
    while (Results.resultOf(A.rdma().run(RdmaOp.fetchAdd(word, 1)))
        instanceof RdmaResult.Completed) {
      count++;
      started.complete(true);
    }
    return count;
  }

  @Test
  void chainOfAMillionCompletedFuturesDoesNotOverflowTheStack() {
    RdmaBuffer word = target.buffer().slice(0, 8);
    var composed = new CompletableFuture<Long>();

    assertThat(get(addRecursively(word, 1_000_000)).previous()).isEqualTo(999_999);
    addByCallback(word, 100_000, composed);
    assertThat(get(composed)).isEqualTo(1_099_999);
  }

  @Test
  void chainFitsASmallStackAlsoAfterALoopOnTheSameThread() {
    RdmaBuffer word = target.buffer().slice(0, 8);
    var last = new CompletableFuture<CompletionStage<RdmaResult.Completed>>();

    var _ =
        last.completeAsync(
            () -> {
              IntStream.range(0, 1000).forEach(_ -> get(A.rdma().run(RdmaOp.fetchAdd(word, 0))));
              return addRecursively(word, 2000);
            },
            task -> Thread.ofPlatform().stackSize(256 << 10).start(task));

    assertThat(get(get(last)).previous()).isEqualTo(1999);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 7, 16})
  void chainUnwindsThoughEachStepAlsoStartsOperationsThatItDoesNotAwait(int others) {
    assertThat(get(stepWithOthers(others, 10_000)).bytes()).isEqualTo(64);
  }

  private CompletionStage<RdmaResult.Completed> stepWithOthers(int others, int left) {
    for (int i = 0; i < others; i++) {
      A.rdma().put(source.buffer(), target.buffer());
    }
    var last = A.rdma().put(source.buffer(), target.buffer());
    return left == 1 ? last : last.thenCompose(_ -> stepWithOthers(others, left - 1));
  }

  private static CompletionStage<RdmaResult.Completed> addRecursively(RdmaBuffer word, int left) {
    var added = A.rdma().run(RdmaOp.fetchAdd(word, 1));
    return left == 1 ? added : added.thenCompose(_ -> addRecursively(word, left - 1));
  }

  private static void addByCallback(RdmaBuffer word, int left, CompletableFuture<Long> last) {
    A.rdma()
        .run(RdmaOp.fetchAdd(word, 1))
        .thenAccept(
            added -> {
              if (left == 1) {
                last.complete(added.previous());
              } else {
                addByCallback(word, left - 1, last);
              }
            })
        .exceptionally(
            thrown -> {
              last.completeExceptionally(thrown);
              return null;
            });
  }

  @Test
  void largeCopyIsSharedByThePollersAndFailsAsOne() {
    long size = (9 << 20) + 3;
    RdmaRegion large = filled(A.rdma(), size, 2);
    RdmaRegion far = get(B.rdma().allocate(size + 1));
    RdmaRegion back = get(A.rdma().allocate(size));
    int links = A.faults().links.get();

    A.faults().holds = Wire.Connect.class::isInstance;
    assertThat(get(A.rdma().put(large.buffer(), far.buffer())).bytes()).isEqualTo(size);
    A.faults().heal();
    await().atMost(Results.PATIENCE).until(() -> A.faults().links.get() > links);
    far.segment().fill((byte) 0);
    assertThat(get(A.rdma().put(large.buffer(), far.buffer())).bytes()).isEqualTo(size);
    get(A.rdma().get(far.buffer().slice(0, size), back.buffer()));

    Bytes.assertSame(back.segment(), large.segment());
    Bytes.assertZero(far.segment().asSlice(size));
    assertThat(A.faults().links).hasValue(links + 1);
    assertThat(get(A.rdma().connections())).filteredOn(RdmaConnection::isOutbound).hasSize(1);
    get(far.release());
    refusal(A.rdma().put(large.buffer(), far.buffer()), Reason.STALE_HANDLE);
    get(large.release());
  }
}
