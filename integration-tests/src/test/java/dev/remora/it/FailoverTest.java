package dev.remora.it;

import static dev.remora.Results.PATIENCE;
import static dev.remora.Results.failure;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static dev.remora.it.CabledPair.MIB;
import static dev.remora.it.CabledPair.await;
import static dev.remora.it.CabledPair.pathsUp;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.InboxOptions;
import dev.remora.RdmaArrival;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaConnection;
import dev.remora.RdmaInbox;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult.Outcome;
import dev.remora.RdmaResult.Reason;
import dev.remora.internal.transport.Bytes;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What happens to work when one of two paths fails. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class FailoverTest {
  private static final Duration CHECK_INTERVAL = Duration.ofMillis(30);

  private final CabledPair pair =
      new CabledPair(
          2,
          "remora.timeout-grace = 20ms, remora.paths { check-interval = %dms, first-rest = 10ms }"
              .formatted(CHECK_INTERVAL.toMillis()));

  @BeforeEach
  void connect() {
    pair.reset();
    pair.connectAll();
  }

  @AfterAll
  void stop() throws IOException {
    pair.close();
  }

  private void cut(int path, boolean silently) {
    // Remoting shares the first path's link.
    pair.faultsOfA.remotingCut = path == 0;
    pair.faultsOfB.remotingCut = path == 0;
    if (silently) {
      pair.cables.get(path).hold();
    } else {
      pair.cables.get(path).breakOff();
    }
  }

  /** Deals a fault to the next cable whose link reads anything, and to that one only. */
  private CompletableFuture<Cable> onNextUse(Consumer<Cable> fault) {
    var used = new CompletableFuture<Cable>();
    var dealt =
        used.thenApply(
            cable -> {
              fault.accept(cable);
              return cable;
            });
    pair.cables.forEach(cable -> cable.onLinkBytes = _ -> used.complete(cable));
    return dealt;
  }

  /**
   * Resets a link under a put, since an idle link may not notice. Returns the time of the reset.
   */
  private long loseLink(int path) {
    CompletableFuture<Long> reset = new CompletableFuture<>();
    var _ =
        pair.after(
            path,
            1000,
            () -> {
              reset.complete(System.nanoTime());
              pair.cables.get(path).resetLink();
            });
    await().until(() -> get(pair.run(pair.put(0, 4 * MIB))).bytes() > 0 && reset.isDone());
    return get(reset);
  }

  private long wordOnB() {
    return pair.onB.segment().get(JAVA_LONG, 0);
  }

  private CompletableFuture<?> putWord(long offset, long value) {
    pair.onA.segment().set(JAVA_LONG, offset, value);
    return pair.run(RdmaOp.put(pair.onA.buffer().slice(offset, 8), pair.onB.buffer()));
  }

  private double pathFailures() {
    return pair.meter("remora.paths.failures");
  }

  @ParameterizedTest
  @CsvSource({"0, true, true", "0, false, false", "1, true, false", "1, false, true"})
  void moveCompletesWhenItsPathIsCutAndThePathIsUsedAgainWhenItReturns(
      int path, boolean silently, boolean put) {
    double failures = pathFailures();
    var dealt = pair.after(path, MIB / 2, () -> cut(path, silently));

    get(pair.run(pair.freshMove(put)));

    pair.assertSameBytes();
    assertThat(dealt).isDone();
    assertThat(pathFailures()).isGreaterThan(failures);
    assertThat(pathsUp(pair.a)).extracting(RdmaConnection::path).containsExactly(1 - path);

    pair.cables.get(path).restore();
    pair.awaitAtWork(2);
    pair.cables.get(path).linkBytes.set(0);
    get(pair.run(pair.freshMove(put)));
    pair.assertSameBytes();
    assertThat(pair.cables.get(path).linkBytes).hasValueGreaterThan(MIB / 2);
  }

  @Test
  void operationThatThePeerRunsCompletesWithoutRemotingAndRunsOnceWithIt() {
    RdmaBuffer word = pair.onA.buffer().slice(0, 8);
    // The peer runs both steps, because it has the put's source.
    RdmaOp op =
        RdmaOp.sequence(
            List.of(
                RdmaOp.fetchAdd(word, 1),
                RdmaOp.put(pair.onB.buffer().slice(0, 8), pair.onA.buffer().slice(8, 8))));
    pair.onA.segment().set(JAVA_LONG, 0, 0);
    for (long count = 0; count < 20; count++) {
      get(pair.run(op));
    }

    cut(0, false);
    get(pair.run(op));

    assertThat(get(pair.run(RdmaOp.fetchAdd(word, 0))).previous()).isEqualTo(21);
  }

  @Test
  void atomicWhoseReplyIsLostIsUnknownAndHasRunOnce() {
    pair.onB.segment().set(JAVA_LONG, 0, 0);
    RdmaOp add = RdmaOp.fetchAdd(pair.onB.buffer().slice(0, 8), 1);
    var _ = onNextUse(Cable::holdReplies);

    assertThat(failure(pair.run(add), Reason.TRANSPORT_ERROR).outcome()).isEqualTo(Outcome.UNKNOWN);

    assertThat(get(pair.run(add)).previous()).isOne();
  }

  /** The cable that carries the channel for inboxes is the one that a large send loads. */
  private int pathOfSends(RdmaInbox inbox, TestProbe<RdmaArrival> arrivals) {
    long before = pair.cables.get(1).channelBytes.get();
    get(pair.run(RdmaOp.send(pair.onA.buffer().slice(0, 60_000), inbox)));
    arrivals.receiveMessage(PATIENCE).release();
    return pair.cables.get(1).channelBytes.get() - before >= 60_000 ? 1 : 0;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void sendWhoseReplyIsLostArrivesOnceAndLaterOnesTakeTheOtherPath(boolean linkIsLostFirst) {
    TestProbe<RdmaArrival> arrivals = pair.b.kit().createTestProbe();
    RdmaInbox inbox = get(pair.b.rdma().openInbox(InboxOptions.defaults(), arrivals.ref()));
    int path = pathOfSends(inbox, arrivals);
    pair.faultsOfA.remotingCut = true;
    pair.faultsOfB.remotingCut = true;
    if (linkIsLostFirst) {
      // The link cannot come back, and the channels on its path have noticed nothing.
      pair.cables.get(path).refuse();
      loseLink(path);
    }
    pair.cables.get(path).holdReplies();

    var unanswered = pair.run(RdmaOp.signal(inbox, 1).withTimeout(Duration.ofSeconds(4)));
    assertThat(failure(unanswered, Reason.TRANSPORT_ERROR).outcome()).isEqualTo(Outcome.UNKNOWN);
    get(pair.run(RdmaOp.signal(inbox, 2)));

    assertThat(arrivals.receiveSeveralMessages(2, PATIENCE))
        .extracting(it -> it.immediate().getAsInt())
        .containsExactly(1, 2);
    assertThat(pathOfSends(inbox, arrivals)).isEqualTo(1 - path);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void firstSendTriesTheOtherPathIfItsOwnTakesNoNewConnection(int path) {
    TestProbe<RdmaArrival> arrivals = pair.b.kit().createTestProbe();
    RdmaInbox inbox = get(pair.b.rdma().openInbox(InboxOptions.defaults(), arrivals.ref()));
    pair.cables.get(path).refuse();

    assertThat(pathOfSends(inbox, arrivals)).isEqualTo(1 - path);
  }

  @Test
  void peerThatHasSentNothingYetReachesBackWhileTheFirstPathIsDown() {
    TestProbe<RdmaArrival> arrivals = pair.a.kit().createTestProbe();
    RdmaInbox inbox = get(pair.a.rdma().openInbox(InboxOptions.defaults(), arrivals.ref()));
    cut(0, false);
    Bytes.fill(pair.onB.segment(), 11);

    var signal = pair.b.rdma().run(RdmaOp.signal(inbox, 1));
    get(pair.b.rdma().put(pair.onB.buffer(), pair.onA.buffer()));

    get(signal);
    arrivals.receiveMessage(PATIENCE);
    pair.assertSameBytes();
    assertThat(pathsUp(pair.b)).extracting(RdmaConnection::path).containsExactly(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 1500, 4000})
  void sequenceKeepsItsOrderAcrossAFailover(int bytesBeforeTheCut) {
    // Each step overwrites one word, and the next reads it back into a place of its own.
    List<RdmaOp> steps = new ArrayList<>();
    RdmaBuffer word = pair.onB.buffer().slice(0, 8);
    pair.onA.segment().fill((byte) 0);
    for (int i = 0; i < 200; i++) {
      pair.onA.segment().set(JAVA_LONG, 8L * i, i + 1);
      steps.add(RdmaOp.put(pair.onA.buffer().slice(8L * i, 8), word));
      steps.add(RdmaOp.get(word, pair.onA.buffer().slice(MIB + 8L * i, 8)));
    }
    double failures = pathFailures();
    var first = new CompletableFuture<Cable>();
    var _ = first.thenAccept(Cable::breakOff);
    for (int path = 0; path < 2; path++) {
      Cable cable = pair.cables.get(path);
      var _ = pair.after(path, bytesBeforeTheCut, () -> first.complete(cable));
    }

    get(pair.run(RdmaOp.sequence(steps)));

    Bytes.assertSame(pair.onA.segment().asSlice(MIB, 1600), pair.onA.segment().asSlice(0, 1600));
    assertThat(pathFailures()).isGreaterThan(failures);
  }

  @Test
  void nothingStartsUntilTheFenceIsConfirmedAndParkedTransfersKeepTheirDeadlines() {
    get(putWord(0, 1));
    pair.faultsOfB.keepsEnds = true;
    pair.faultsOfB.refusedReleases.set(0);
    var _ = onNextUse(Cable::resetLink);
    var interrupted = pair.run(pair.put(128, 8));
    await().until(() -> pair.faultsOfB.refusedReleases.get() > 0);

    var patient = putWord(8, 2);
    refusal(pair.run(pair.put(64, 8).withTimeout(Duration.ofMillis(50))), Reason.TIMEOUT);
    refusal(pair.run(pair.put(MIB, 4 * MIB).withTimeout(Duration.ofMillis(50))), Reason.TIMEOUT);
    assertThat(patient).isNotDone();
    assertThat(interrupted).isNotDone();
    assertThat(wordOnB()).isOne();

    pair.faultsOfB.keepsEnds = false;
    get(patient);
    get(interrupted);
    assertThat(wordOnB()).isEqualTo(2);
  }

  @Test
  void lossOfAllPathsIsNamedAndWorkResumesWhenOneReturns() {
    var _ = pair.after(0, MIB / 2, () -> pair.cables.forEach(Cable::breakOff));

    var failed = failure(pair.run(pair.freshMove(true)), Reason.UNREACHABLE);
    assertThat(failed.message()).contains("no path is left");
    assertThat(failed.outcome()).isEqualTo(Outcome.UNKNOWN);
    assertThat(refusal(pair.run(pair.put(0, 8)), Reason.UNREACHABLE)).contains("no path is left");
    assertThat(pair.meter("remora.backlog")).isZero();

    pair.cables.get(1).restore();
    get(pair.run(pair.freshMove(true)));
    pair.assertSameBytes();
  }

  @Test
  void pausedPeerLosesNoPath() {
    double failures = pathFailures();
    var paused = pair.after(0, MIB / 2, () -> pair.cables.forEach(Cable::hold));
    var put = pair.run(pair.freshMove(true));
    get(paused);

    await().during(CHECK_INTERVAL.multipliedBy(12)).until(() -> !put.isDone());
    assertThat(pathFailures()).isEqualTo(failures);
    pair.cables.forEach(Cable::restore);

    get(put);
    pair.assertSameBytes();
    assertThat(pathFailures()).isEqualTo(failures);
  }

  @Test
  @Tag("slow")
  void longTransferOnOnePathIsNotTakenForAStuckOne() {
    double failures = pathFailures();
    // A gather is not striped. At this rate it takes 3 s, and a path is stuck after about 2 s.
    pair.cables.forEach(it -> it.bytesPerSecond = 8 * MIB);
    Bytes.fill(pair.onA.segment(), 12);
    long half = CabledPair.REGION_BYTES / 2;
    RdmaBuffer source = pair.onA.buffer();
    RdmaOp gather =
        RdmaOp.put(List.of(source.slice(half, half), source.slice(0, half)), pair.onB.buffer());

    get(pair.run(gather.withTimeout(Duration.ofSeconds(15))));

    Bytes.assertSame(pair.onB.segment().asSlice(half), pair.onA.segment().asSlice(0, half));
    assertThat(pathFailures()).isEqualTo(failures);
  }

  @Test
  @Tag("slow")
  void flappingPathRestsTwiceAsLongEachTimeUnlessTheOtherFallsSilent() {
    for (long restMillis = 10; restMillis <= 640; restMillis *= 2) {
      long lostNanos = loseLink(1);
      pair.awaitAtWork(2);
      assertThat(Duration.ofNanos(System.nanoTime() - lostNanos).toMillis())
          .isGreaterThanOrEqualTo(restMillis);
    }

    // The rest is now longer than the put's timeout.
    loseLink(1);
    pair.cables.get(0).hold();
    get(pair.run(pair.put(0, 8).withTimeout(Duration.ofSeconds(1))));
  }

  @Test
  void writeFromBeforeADisconnectCannotLandAfterANewerOne() {
    Cable old = pair.cables.get(1);
    var held = pair.after(1, 1, () -> pair.cables.forEach(Cable::hold));
    var abandoned = pair.run(pair.freshMove(true));
    get(held);
    var oldLinks = old.whenLinksEnd();
    // The peer does not hear of the disconnect, so it keeps the held link's end.
    pair.faultsOfA.remotingCut = true;
    get(pair.a.rdma().disconnect(pair.b.address()));
    failure(abandoned, Reason.UNREACHABLE);
    pair.cables.get(0).breakOff();
    pair.cables.get(0).restore();
    pair.faultsOfA.remotingCut = false;

    get(pair.run(pair.freshMove(true)));
    old.restore();
    get(oldLinks);

    pair.assertSameBytes();
  }
}
