package dev.remora.internal.broadcast;

import static dev.remora.RdmaInternals.actionOf;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaPublication;
import dev.remora.RdmaResult;
import dev.remora.internal.memory.Loan;
import dev.remora.internal.model.Action;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.model.Publication;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.wire.BroadcastMessage;
import dev.remora.internal.wire.BroadcastMessage.End;
import dev.remora.internal.wire.BroadcastMessage.Found;
import dev.remora.internal.wire.BroadcastMessage.Have;
import dev.remora.internal.wire.BroadcastMessage.Invite;
import dev.remora.internal.wire.BroadcastMessage.Lack;
import dev.remora.internal.wire.BroadcastMessage.Leave;
import dev.remora.internal.wire.BroadcastMessage.Noted;
import dev.remora.internal.wire.BroadcastMessage.Plan;
import dev.remora.internal.wire.BroadcastMessage.Report;
import dev.remora.internal.wire.BroadcastMessage.Seek;
import dev.remora.internal.wire.BroadcastMessage.Spoilt;
import dev.remora.internal.wire.BroadcastMessage.Stage;
import dev.remora.internal.wire.BroadcastMessage.Unknown;
import dev.remora.internal.wire.BroadcastMessage.Want;
import dev.remora.internal.wire.BroadcastMessage.Withdraw;
import dev.remora.internal.wire.BroadcastMessage.Withdrawing;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.pekko.Done;

/**
 * One node's part in all broadcasts and publications. It starts them, and gives each message to the
 * one that it is for.
 */
final class Relay {
  /** A broadcast's targets serve this long past its timeout if nobody tells them of its end. */
  private static final long LINGER_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Site site;
  private final Holdings holdings;
  private final Map<Long, Push> pushes = new HashMap<>();
  private final Map<Long, Withdrawal> withdrawals = new HashMap<>();

  /** By their copies' numbers. One stays for as long as its tracker may ask for it. */
  private final Map<Long, Fetch> fetches = new HashMap<>();

  /** The ends of the broadcasts that this node is a target of, by the same numbers. */
  private final Map<Long, Long> invitedUntil = new HashMap<>();

  private boolean sweeping;

  Relay(Site site) {
    this.site = site;
    holdings = new Holdings(site);
  }

  void push(RdmaOp op, long deadlineNanos, Consumer<RdmaResult> onResult) {
    RdmaBuffer source = RdmaInternals.buffer(((Action.Broadcast) actionOf(op)).source());
    var of = Publication.of(site.self(), site.random().nextLong(), source.size());
    var push =
        new Push(
            site,
            of,
            op,
            deadlineNanos,
            this::stopOwnTarget,
            result -> {
              pushes.remove(of.id());
              onResult.accept(result);
            });
    pushes.put(of.id(), push);
    site.lend(
        source,
        false,
        loan -> {
          // The targets start with the first block that has its checksum.
          var digested = new CompletableFuture<Done>();
          Copy copy = serveSource(of, loan);
          push.start(holdings.track(copy), digested);
          new Digest(
                  site,
                  copy,
                  loan.buffer(),
                  failure -> {
                    digested.complete(Done.done());
                    if (failure != null) {
                      push.fail(failure);
                    }
                  })
              .advance();
        },
        push::fail);
  }

  void publish(RdmaBuffer source, CompletableFuture<RdmaPublication> reply) {
    var of = Publication.of(site.self(), site.random().nextLong(), source.size());
    site.lend(
        source,
        false,
        loan -> {
          Copy copy = serveSource(of, loan);
          new Digest(
                  site,
                  copy,
                  loan.buffer(),
                  failure -> {
                    if (copy.isWhole() && !copy.isClosed()) {
                      holdings.track(copy);
                      reply.complete(RdmaInternals.publication(of));
                    } else {
                      copy.close();
                      reply.completeExceptionally(
                          failure != null
                              ? failure
                              : new TransportException(
                                  Fault.STALE_HANDLE, "the source has been released or revoked"));
                    }
                  })
              .advance();
        },
        reply::completeExceptionally);
  }

  /** The caller gives the fetch its target, or fails it. */
  Fetch fetch(Publication of, Consumer<RdmaResult> onResult) {
    return start(of, site.random().nextLong(), false, onResult);
  }

  /** The publisher too sends itself a message, which follows the reports of its own fetches. */
  CompletableFuture<Done> withdraw(Publication of) {
    Withdrawal withdrawal = withdrawals.get(of.id());
    if (withdrawal == null) {
      withdrawal = new Withdrawal(site, of);
      withdrawals.put(of.id(), withdrawal);
      var _ = withdrawal.done.whenComplete((_, _) -> withdrawals.remove(of.id()));
      withdrawal.tick();
    }
    return withdrawal.done;
  }

  void onMessage(NodeId from, BroadcastMessage message) {
    switch (message) {
      case Invite it -> onInvite(it);
      case Report it -> onReport(from, it);
      case Noted it -> fetchOf(it.copy()).ifPresent(fetch -> fetch.membership.onNoted(from));
      case Plan it -> fetchOf(it.copy()).ifPresent(fetch -> fetch.membership.onPlan(from, it));
      case End it -> onEnd(from, it);
      case Leave it -> holdings.tracker(it.id()).ifPresent(tracker -> tracker.onLeave(it.copy()));
      case Want it ->
          holdings
              .copy(it.copy())
              .ifPresentOrElse(
                  copy -> copy.onWant(from, it),
                  () -> site.send(from, new Lack(it.asker(), it.token())));
      case Have it -> fetchOf(it.asker()).ifPresent(fetch -> fetch.onHave(it));
      case Lack it -> fetchOf(it.asker()).ifPresent(fetch -> fetch.onLack(it));
      // A changed source stays, so that every fetch from it fails for that reason.
      case Spoilt it ->
          holdings
              .copy(it.copy())
              .filter(copy -> copy.isWhole() && copy.number != copy.of.id())
              .ifPresent(Copy::close);
      case Seek it -> site.send(from, new Found(it.copy(), holdings.canStandIn(it.id())));
      case Found it ->
          fetchOf(it.copy()).ifPresent(fetch -> fetch.membership.onFound(from, it.whole()));
      case Withdraw it -> onWithdraw(from, it.id());
      case Withdrawing it ->
          Optional.ofNullable(withdrawals.get(it.id())).ifPresent(own -> own.onAnswer(it.done()));
      case Unknown _ -> {}
    }
  }

  void onGone(long incarnation) {
    holdings.onGone(incarnation);
  }

  /** Gives every fetch and broadcast its result now. */
  void failAll(TransportException why) {
    List.copyOf(pushes.values()).forEach(it -> it.abort(why));
    List.copyOf(fetches.values()).forEach(it -> it.fail(why));
  }

  private Optional<Fetch> fetchOf(long copy) {
    return Optional.ofNullable(fetches.get(copy));
  }

  private CompletableFuture<Done> stopOwnTarget(long copy) {
    Fetch fetch = fetches.get(copy);
    if (fetch == null) {
      return Stages.done();
    }
    fetch.membership.onEnd(site.self());
    return fetch.ended;
  }

  private Copy serveSource(Publication of, Loan loan) {
    var copy = new Copy(site, of, of.id(), loan);
    holdings.add(copy, () -> List.of(site.self()));
    return copy;
  }

  private Fetch start(
      Publication of, long number, boolean isPushed, Consumer<RdmaResult> onResult) {
    var fetch =
        new Fetch(
            site,
            of,
            number,
            isPushed,
            new Fetch.Listener() {
              @Override
              public void onCopy(Copy copy, Membership membership) {
                holdings.add(copy, membership::trackers);
              }

              @Override
              public void onResult(RdmaResult result) {
                onResult.accept(result);
              }
            });
    fetches.put(number, fetch);
    fetch.start();
    startSweeping();
    return fetch;
  }

  private void onInvite(Invite invite) {
    if (!fetches.containsKey(invite.copy())) {
      invitedUntil.put(invite.copy(), site.nanoTime() + invite.timeoutNanos() + LINGER_NANOS);
      start(invite.publication(), invite.copy(), true, _ -> {}).setTarget(invite.target());
    }
  }

  private void onReport(NodeId from, Report report) {
    Push push = pushes.get(report.id());
    Optional<Tracker> tracker =
        push == null || push.onReport(report) ? holdings.trackerFor(report.id()) : Optional.empty();
    tracker.ifPresentOrElse(
        it -> it.onReport(from, report),
        () -> site.send(from, new End(report.id(), report.copy())));
  }

  private void onEnd(NodeId from, End end) {
    Fetch fetch = fetches.get(end.copy());
    if (fetch != null) {
      fetch.membership.onEnd(from);
    }
    CompletableFuture<Done> left = Stages.done();
    if (fetch == null || !fetch.isRunning()) {
      invitedUntil.remove(end.copy());
      left = holdings.onEnd(end.id(), end.copy());
    }
    var _ = left.thenRun(() -> site.send(from, new Leave(end.id(), end.copy())));
  }

  private void onWithdraw(NodeId from, long id) {
    CompletableFuture<Done> done = holdings.withdraw(id);
    if (!done.isDone()) {
      site.send(from, new Withdrawing(id, false));
    }
    var _ = done.thenRun(() -> site.send(from, new Withdrawing(id, true)));
  }

  private void startSweeping() {
    if (!sweeping && !fetches.isEmpty()) {
      sweeping = true;
      site.after(Site.TICK.multipliedBy(5), this::sweep);
    }
  }

  /**
   * Forgets the fetches that have ended, and ends the targets of broadcasts whose end was never
   * told.
   */
  private void sweep() {
    sweeping = false;
    for (Fetch fetch : List.copyOf(fetches.values())) {
      Long until = invitedUntil.get(fetch.number);
      if (until != null
          && (site.nanoTime() - until > 0 || site.whyGone(fetch.of.publisher()) != null)) {
        onEnd(fetch.of.publisher(), new End(fetch.of.id(), fetch.number));
      } else if (until == null && fetch.stage() == Stage.ENDED && fetch.membership.isSettled()) {
        fetches.remove(fetch.number);
      }
    }
    startSweeping();
  }
}
