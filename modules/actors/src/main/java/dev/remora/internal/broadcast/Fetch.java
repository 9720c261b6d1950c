package dev.remora.internal.broadcast;

import static java.util.Objects.requireNonNull;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaInternals;
import dev.remora.RdmaResult;
import dev.remora.internal.memory.Loan;
import dev.remora.internal.model.Publication;
import dev.remora.internal.runtime.Failures;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.wire.BroadcastMessage.Have;
import dev.remora.internal.wire.BroadcastMessage.Lack;
import dev.remora.internal.wire.BroadcastMessage.Plan;
import dev.remora.internal.wire.BroadcastMessage.Report;
import dev.remora.internal.wire.BroadcastMessage.Stage;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.pekko.Done;
import org.jspecify.annotations.Nullable;

/** Fills one buffer of this node: for a user's fetch, or as a target of a broadcast. */
final class Fetch {

  /** The node's part. */
  interface Listener {
    /** The buffer may now be served. */
    void onCopy(Copy copy, Membership membership);

    /** Is called once, when nothing more is written to the buffer. */
    void onResult(RdmaResult result);
  }

  final Publication of;
  final long number;
  final Membership membership;

  /** Completes when nothing more is written to the buffer. */
  final CompletableFuture<Done> ended = new CompletableFuture<>();

  private final Site site;
  private final Listener listener;
  private final boolean isPushed;
  private final List<Feed> feeds = new ArrayList<>();

  /** The blocks that have passed their check. Some may still be on their way into the buffer. */
  private final BitSet come = new BitSet();

  private final Set<Long> useless = new LinkedHashSet<>();

  private @Nullable RdmaBuffer target;
  private @Nullable Copy copy;
  private @Nullable TransportException lastLoss;
  private @Nullable TransportException failure;
  private @Nullable RdmaResult result;
  private boolean wantsSources;
  private boolean staged;
  private String transport = "";
  private int storing;
  private int tokens;
  private int idleTicks;
  private long shownBytes;

  Fetch(Site site, Publication of, long number, boolean isPushed, Listener listener) {
    this.site = site;
    this.of = of;
    this.number = number;
    this.isPushed = isPushed;
    this.listener = listener;
    membership = new Membership(site, this, isPushed);
  }

  /** Tells the publisher, so that a withdrawal waits from now on. */
  void start() {
    membership.report();
    site.after(Site.TICK, this::tick);
  }

  void setTarget(RdmaBuffer buffer) {
    if (!isRunning()) {
      return;
    }
    RdmaBuffer part = buffer.slice(0, of.size());
    target = part;
    site.lend(part, true, this::onLoan, this::fail);
  }

  boolean isRunning() {
    return failure == null && result == null;
  }

  Stage stage() {
    if (result != null) {
      return Stage.ENDED;
    }
    if (copy == null || feeds.isEmpty()) {
      return copy == null ? Stage.PREPARING : Stage.JOINING;
    }
    return wantsSources || feeds.stream().anyMatch(Feed::isStarving)
        ? Stage.STARVING
        : Stage.FETCHING;
  }

  Report report() {
    return new Report(
        of.id(),
        number,
        site.host(),
        stage(),
        copy == null ? 0 : copy.bytes(),
        List.copyOf(useless),
        result);
  }

  /** Whether it cannot go on unless a plan comes. */
  boolean hasNoSource() {
    return stage() == Stage.JOINING || feeds.stream().anyMatch(Feed::hasNoSource);
  }

  /** Why it has no source, if that is not just because none is known. */
  TransportException lossOr(TransportException otherwise) {
    return lastLoss == null || lastLoss.fault() == Fault.STALE_HANDLE ? otherwise : lastLoss;
  }

  void onPlan(Plan plan) {
    Copy own = copy;
    if (own == null || !isRunning()) {
      return;
    }
    if (feeds.isEmpty()) {
      int stride = plan.even().equals(plan.odd()) ? 1 : 2;
      IntStream.range(0, stride)
          .forEach(first -> feeds.add(new Feed(site, this, own, first, stride)));
    }
    wantsSources = false;
    for (int i = 0; i < feeds.size(); i++) {
      feeds.get(i).add(i == 0 ? plan.even() : plan.odd());
    }
    endIfDue();
  }

  void onHave(Have have) {
    if (isRunning()) {
      feeds.forEach(it -> it.onHave(have));
    }
  }

  void onLack(Lack lack) {
    if (isRunning()) {
      feeds.forEach(it -> it.onLack(lack));
    }
  }

  void fail(TransportException why) {
    if (isRunning()) {
      failure = why;
      endIfDue();
    }
  }

  int nextToken() {
    return ++tokens;
  }

  boolean hasCome(int block) {
    return come.get(block);
  }

  boolean isUseless(long source) {
    return useless.contains(source);
  }

  void onUselessSource(long source, TransportException why) {
    useless.add(source);
    lastLoss = why;
  }

  /** All its other sources may be silent too, so it asks for more. */
  void onSilentSource() {
    wantsSources = true;
  }

  /**
   * Takes over a block that has passed its check. {@code onFreed} runs when its scratch memory is
   * free.
   */
  void store(int block, Site.Block got, Runnable onFreed) {
    if (!isRunning() || come.get(block)) {
      got.discard();
      onFreed.run();
      return;
    }
    Copy own = requireNonNull(copy);
    come.set(block);
    storing++;
    idleTicks = 0;
    String over = got.origin().transport();
    transport = transport.isEmpty() || transport.equals(over) ? over : "mixed";
    staged |= got.origin().isStaged();
    got.store(
        own.slice(requireNonNull(target), block),
        stored -> {
          storing--;
          if (stored instanceof RdmaResult.Failed failed) {
            fail(new TransportException(Failures.faultOf(failed), failed.message()));
          } else {
            own.add(block);
          }
          endIfDue();
          onFreed.run();
        });
  }

  private void onLoan(Loan loan) {
    if (!isRunning()) {
      loan.end().run();
      return;
    }
    var made = new Copy(site, of, number, loan);
    copy = made;
    listener.onCopy(made, membership);
    var _ =
        made.ended()
            .thenRun(
                () ->
                    fail(
                        new TransportException(
                            Fault.STALE_HANDLE, "the target has been released or revoked")));
    if (isRunning()) {
      membership.report();
    }
  }

  private void tick() {
    if (result != null && membership.isSettled()) {
      return;
    }
    site.after(Site.TICK, this::tick);
    if (isRunning() && copy != null) {
      feeds.forEach(Feed::tick);
      showProgress();
      // A broadcast has its own timeout.
      if (!isPushed && ++idleTicks > site.ticks().stall()) {
        fail(
            new TransportException(
                Fault.TIMEOUT,
                "no block has come for remora.broadcast.stall-timeout"
                    + (lastLoss == null ? "" : "; last, " + lastLoss.getMessage())));
      }
    }
    membership.tick();
  }

  private void showProgress() {
    if (!isPushed && copy != null && (copy.bytes() != shownBytes || result != null)) {
      shownBytes = copy.bytes();
      site.publish(RdmaInternals.progress(of, shownBytes));
    }
  }

  private void endIfDue() {
    Copy own = copy;
    if (result != null || storing > 0 || (failure == null && (own == null || !own.isWhole()))) {
      return;
    }
    RdmaResult outcome;
    if (failure == null) {
      var completed =
          RdmaInternals.completed(0, of.size(), transport.isEmpty() ? "local" : transport);
      outcome =
          staged || (requireNonNull(target).isGpu() && of.size() > 0)
              ? RdmaInternals.staged(completed)
              : completed;
      result = outcome;
      showProgress();
    } else {
      outcome =
          RdmaInternals.failed(
              0,
              failure.fault(),
              !come.isEmpty(),
              (isPushed ? "" : "fetching " + of + " failed: ") + failure.getMessage());
      result = outcome;
      if (own != null) {
        own.close();
      }
    }
    membership.report();
    listener.onResult(outcome);
    ended.complete(Done.done());
  }
}
