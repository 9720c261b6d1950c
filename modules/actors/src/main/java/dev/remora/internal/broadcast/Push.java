package dev.remora.internal.broadcast;

import static dev.remora.RdmaInternals.actionOf;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.model.Action;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.model.Publication;
import dev.remora.internal.runtime.Failures;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.submit.Checks;
import dev.remora.internal.submit.Parts;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.wire.BroadcastMessage.Invite;
import dev.remora.internal.wire.BroadcastMessage.Report;
import dev.remora.internal.wire.BroadcastMessage.Stage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.apache.pekko.Done;
import org.jspecify.annotations.Nullable;

/**
 * Runs one broadcast on its source's node: invites the targets to fetch it, and collects their
 * results.
 */
final class Push {
  private static final int INVITE_TICKS = 10;

  private static final class Target {
    final int index;
    final long copy;
    final RdmaBuffer buffer;
    final NodeId node;
    boolean heard;

    /** Whether it has asked for a plan, without which it writes nothing. */
    boolean joined;

    long bytes;
    int silentTicks;

    Target(int index, long copy, Handle handle) {
      this.index = index;
      this.copy = copy;
      buffer = RdmaInternals.buffer(handle);
      node = handle.owner();
    }
  }

  final Publication of;

  private final Site site;
  private final RdmaOp op;
  private final List<RdmaOp> puts;
  private final long deadlineNanos;
  private final Consumer<RdmaResult> onResult;
  private final RdmaResult[] results;

  /** The targets without a result, by their copies' numbers. */
  private final Map<Long, Target> open = new LinkedHashMap<>();

  /** The numbers of the targets on this node. */
  private final List<Long> own = new ArrayList<>();

  private final LongFunction<CompletableFuture<Done>> stopOwn;

  private @Nullable Tracker tracker;

  /** Completes when this node has stopped reading the source. */
  private CompletableFuture<Done> digested = Stages.done();

  private boolean ending;
  private boolean ended;

  /** {@code stopOwn} ends a target of this node, and tells when it is written no more. */
  Push(
      Site site,
      Publication of,
      RdmaOp op,
      long deadlineNanos,
      LongFunction<CompletableFuture<Done>> stopOwn,
      Consumer<RdmaResult> onResult) {
    this.stopOwn = stopOwn;
    this.site = site;
    this.of = of;
    this.op = op;
    this.deadlineNanos = deadlineNanos;
    this.onResult = onResult;
    puts = RdmaInternals.resultPartsOf(actionOf(op));
    results = new RdmaResult[puts.size()];
    for (int i = 0; i < results.length; i++) {
      var target =
          new Target(i, site.random().nextLong(), ((Action.Move) actionOf(puts.get(i))).target());
      open.put(target.copy, target);
    }
    site.after(Duration.ZERO, this::tick);
  }

  /** The source is being served. */
  void start(Tracker made, CompletableFuture<Done> whenDigested) {
    tracker = made;
    digested = whenDigested;
    if (ending) {
      made.end();
      return;
    }
    var _ =
        made.root
            .ended()
            .thenRun(
                () ->
                    fail(
                        new TransportException(
                            Fault.STALE_HANDLE, "the source has been released or revoked")));
    for (Target target : List.copyOf(open.values())) {
      try {
        Checks.check(actionOf(puts.get(target.index)));
        if (target.node.equals(site.self())) {
          checkApart(target.buffer);
          own.add(target.copy);
        }
        invite(target);
      } catch (TransportException refused) {
        fail(target, refused);
      }
    }
    endIfDue();
  }

  /** Returns false if the target has failed here, and so must not go on. */
  boolean onReport(Report report) {
    Target target = open.get(report.copy());
    if (target == null) {
      return report.stage() == Stage.ENDED;
    }
    target.heard = true;
    target.joined |= report.stage() != Stage.PREPARING;
    target.silentTicks = 0;
    if (report.bytes() > target.bytes || report.result() instanceof RdmaResult.Completed) {
      target.bytes = report.bytes();
      site.publish(RdmaInternals.progress(op.tag(), target.index, target.bytes, of.size()));
    }
    RdmaResult result = report.result();
    if (result != null) {
      record(
          target,
          result instanceof RdmaResult.Failed failed
              ? Failures.sharing(puts.get(target.index), failed, "")
              : result);
      endIfDue();
    }
    return true;
  }

  /** Fails the targets that have no result yet. */
  void fail(TransportException why) {
    List.copyOf(open.values()).forEach(target -> fail(target, why));
    endIfDue();
  }

  /** As {@link #fail}, when no timer will fire any more. */
  void abort(TransportException why) {
    fail(why);
    finish();
  }

  /** Stores into the source could overtake its checksums, and all targets would get the mix. */
  private void checkApart(RdmaBuffer target) {
    RdmaBuffer source = RdmaInternals.buffer(((Action.Broadcast) actionOf(op)).source());
    long distance = Math.abs(site.addressOf(target) - site.addressOf(source));
    if (source.isGpu() == target.isGpu() && distance > 0 && distance < of.size()) {
      throw new TransportException(Fault.INVALID, "the target overlaps the source");
    }
  }

  private void invite(Target target) {
    TransportException gone = target.node.equals(site.self()) ? null : site.whyGone(target.node);
    if (gone != null) {
      fail(target, gone);
    } else {
      site.send(
          target.node, new Invite(of, target.copy, target.buffer, deadlineNanos - site.nanoTime()));
    }
  }

  private void tick() {
    long left = deadlineNanos - site.nanoTime();
    if (left <= 0) {
      fail(new TransportException(Fault.TIMEOUT, "its time ran out"));
    }
    if (ending) {
      return;
    }
    site.after(Duration.ofNanos(Math.min(left, Site.TICK.toNanos())), this::tick);
    if (tracker != null) {
      List.copyOf(open.values()).forEach(this::check);
      endIfDue();
    }
  }

  private void check(Target target) {
    TransportException gone = site.whyGone(target.node);
    if (gone != null) {
      fail(target, gone);
    } else if (++target.silentTicks > site.ticks().connect()) {
      fail(
          target,
          new TransportException(
              Fault.UNREACHABLE,
              target.node
                  + " has been silent for remora.connect-timeout; it is down, frozen or cut off"));
    } else if (!target.heard && target.silentTicks % INVITE_TICKS == 0) {
      invite(target);
    }
  }

  private void fail(Target target, TransportException why) {
    record(
        target, Failures.of(puts.get(target.index), why.fault(), target.joined, why.getMessage()));
  }

  private void record(Target target, RdmaResult result) {
    open.remove(target.copy);
    results[target.index] = result;
  }

  /**
   * The result waits until this node has stopped using the source and its own targets. It also
   * waits until no other can read the source, but not for a frozen one on this host.
   */
  private void endIfDue() {
    if (ending || !open.isEmpty()) {
      return;
    }
    ending = true;
    if (tracker == null) {
      finish();
      return;
    }
    tracker.end();
    tracker.root.close();
    var unread = new CompletableFuture<Done>();
    site.after(Site.TICK, () -> unread.complete(Done.done()));
    var _ = tracker.root.ended().thenAccept(unread::complete);
    var unwritten = Stages.all(own.stream().map(stopOwn::apply).toList());
    var _ = Stages.all(List.of(unread, unwritten, digested)).thenRun(this::finish);
  }

  private void finish() {
    if (!ended) {
      ended = true;
      onResult.accept(Parts.sum(op, results));
    }
  }
}
