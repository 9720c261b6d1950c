package dev.remora.internal.broadcast;

import static java.util.Objects.requireNonNull;

import dev.remora.RdmaBuffer;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.wire.BroadcastMessage.Have;
import dev.remora.internal.wire.BroadcastMessage.Lack;
import dev.remora.internal.wire.BroadcastMessage.Source;
import dev.remora.internal.wire.BroadcastMessage.Spoilt;
import dev.remora.internal.wire.BroadcastMessage.Urge;
import dev.remora.internal.wire.BroadcastMessage.Want;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Brings a fetch all its blocks, or every second one, from one source at a time: its parent. It
 * turns to the next source when the parent fails, is silent, or loses a {@linkplain Probes race}.
 *
 * <p>Blocks land in scratch memory. So the gets from a parent that has been left need not be waited
 * for.
 */
final class Feed {
  private static final int WINDOW_BYTES = 4 << 20;
  private static final int FEWEST_IN_WINDOW = 4;
  private static final int HEARTBEAT_TICKS = 2;

  /**
   * A broken connection is rebuilt, so a source is given up only when so many tries have failed.
   */
  private static final int MOST_STRIKES = 3;

  /** The dealings with one parent. */
  private static final class Parent {
    final Source source;
    final int token;
    final Deque<Integer> again = new ArrayDeque<>();
    @Nullable RdmaBuffer buffer;

    /** The first block that it has not announced, and the first that has not been asked for. */
    int announced;

    int next;

    /** The first block of the last want. */
    int wanted;

    int open;
    int window;
    int silentTicks;

    Parent(Source source, int token, int first, int window) {
      this.window = window;
      this.source = source;
      this.token = token;
      announced = first;
      next = first;
    }
  }

  final int stride;

  private final Site site;
  private final Fetch fetch;
  private final Copy copy;
  private final Probes probes;

  /** The parent is the first. */
  private final List<Source> sources = new ArrayList<>();

  private final Map<Long, Integer> strikes = new HashMap<>();
  private @Nullable Parent parent;
  private int firstMissing;

  Feed(Site site, Fetch fetch, Copy copy, int first, int stride) {
    this.site = site;
    this.fetch = fetch;
    this.copy = copy;
    this.stride = stride;
    firstMissing = first;
    probes = new Probes(site, fetch, copy, this);
  }

  /** The first of its blocks that has not come, which is past the end if all have. */
  int firstMissing() {
    while (fetch.hasCome(firstMissing)) {
      firstMissing += stride;
    }
    return firstMissing;
  }

  boolean hasNoSource() {
    return sources.isEmpty() && !isDone();
  }

  /** Whether it has no source that answers. */
  boolean isStarving() {
    return !isDone() && (parent == null || (parent.silentTicks > site.ticks().patience()));
  }

  /** New sources go before the present ones if those are silent. */
  void add(List<Source> more) {
    List<Source> fresh =
        more.stream()
            .filter(
                it ->
                    !fetch.isUseless(it.copy())
                        && sources.stream().noneMatch(known -> known.copy() == it.copy()))
            .toList();
    boolean starving = isStarving();
    sources.addAll(starving ? 0 : sources.size(), fresh);
    if (starving && !fresh.isEmpty()) {
      attach();
    }
  }

  void tick() {
    Parent present = parent;
    if (present == null || isDone()) {
      return;
    }
    TransportException gone = site.whyGone(present.source.node());
    if (gone != null) {
      drop(present, "gone", gone);
    } else if (++present.silentTicks > site.ticks().patience() && sources.size() > 1) {
      fetch.onSilentSource();
      skip(1, "silent");
    } else {
      // Without the publisher, only these questions keep a withdrawn parent open.
      if (present.silentTicks % HEARTBEAT_TICKS == 0 || site.whyGone(copy.of.publisher()) != null) {
        ask(present, Urge.NOW);
      }
      probes.tick(sources);
    }
  }

  void onHave(Have have) {
    Parent present = parent;
    if (present == null || have.token() != present.token) {
      probes.onHave(have);
      return;
    }
    present.silentTicks = 0;
    if (have.first() > present.announced) {
      // An announcement has been lost.
      ask(present, Urge.LATER);
      return;
    }
    present.buffer = have.buffer();
    for (int i = (present.announced - have.first()) / stride; i < have.checksums().length; i++) {
      copy.setChecksum(present.announced, have.checksums()[i]);
      present.announced += stride;
    }
    if (present.announced < copy.of.blocks()
        && present.announced - present.wanted >= Copy.WANTED_BLOCKS / 2 * stride) {
      ask(present, Urge.LATER);
    }
    pump(present);
  }

  void onLack(Lack lack) {
    if (parent != null && lack.token() == parent.token) {
      drop(
          parent,
          "gone",
          new TransportException(
              Fault.STALE_HANDLE, parent.source.node() + " no longer has the bytes"));
    }
  }

  /** That source has won its race against the parent. */
  void prefer(Source winner) {
    if (sources.indexOf(winner) > 0) {
      skip(sources.indexOf(winner), "slow");
    }
  }

  private boolean isDone() {
    return firstMissing() >= copy.of.blocks();
  }

  /** Those that are passed over stay as a last resort. */
  private void skip(int count, String reason) {
    site.meters().onSkip(reason);
    for (int i = 0; i < count; i++) {
      Source passed = sources.removeFirst();
      sources.add(new Source(passed.node(), passed.copy(), false));
    }
    attach();
  }

  private void drop(Parent from, String reason, TransportException why) {
    sources.removeIf(it -> it.copy() == from.source.copy());
    fetch.onUselessSource(from.source.copy(), why);
    if (parent != null && parent.source.copy() == from.source.copy()) {
      site.meters().onSkip(reason);
      attach();
    }
  }

  private void attach() {
    probes.reset();
    parent =
        sources.isEmpty() || isDone()
            ? null
            : new Parent(
                sources.getFirst(),
                fetch.nextToken(),
                firstMissing(),
                Math.max(FEWEST_IN_WINDOW, WINDOW_BYTES / copy.of.blockBytes()));
    if (parent != null) {
      ask(parent, Urge.LATER);
    }
  }

  private void ask(Parent from, Urge urge) {
    from.wanted = from.announced;
    site.send(
        from.source.node(),
        new Want(from.source.copy(), copy.number, from.token, from.announced, stride, urge));
  }

  private void pump(Parent from) {
    while (from.equals(parent)
        && fetch.isRunning()
        && from.open < from.window
        && (from.next < from.announced || !from.again.isEmpty())) {
      int block = from.again.isEmpty() ? from.next : from.again.remove();
      from.next += block == from.next ? stride : 0;
      if (!fetch.hasCome(block)) {
        from.open++;
        site.get(
            copy.slice(requireNonNull(from.buffer), block),
            got -> onBlock(from, block, got),
            why -> onFailure(from, block, why));
      }
    }
  }

  private void onBlock(Parent from, int block, Site.Block got) {
    from.silentTicks = 0;
    site.meters().onReceived(got.origin().transport(), got.origin().bytes());
    if (got.checksum() != copy.checksum(block)) {
      got.discard();
      from.open--;
      site.send(from.source.node(), new Spoilt(from.source.copy()));
      var why =
          new TransportException(
              Fault.INVALID,
              "the bytes at offset %d on %s have changed since they were published; publish them again"
                  .formatted(copy.of.offsetOf(block), from.source.node()));
      if (from.source.copy() == copy.of.id()) {
        fetch.fail(why);
      } else {
        drop(from, "changed", why);
      }
      return;
    }
    strikes.remove(from.source.copy());
    if (from.equals(parent)) {
      probes.onDelivered(got.origin().transport());
    }
    fetch.store(
        block,
        got,
        () -> {
          from.open--;
          pump(from);
        });
  }

  private void onFailure(Parent from, int block, TransportException why) {
    from.open--;
    boolean isLimit = why.fault() == Fault.OUT_OF_MEMORY || why.fault() == Fault.OVERLOADED;
    if (!from.equals(parent)) {
      return;
    }
    if (isLimit && from.open > 0) {
      from.window = from.open;
      from.again.add(block);
    } else if (isLimit || why.fault() == Fault.SHUT_DOWN) {
      // The cause is this node, or a parent that stages a GPU's bytes. Each source gets one try.
      if (sources.size() > 1 && strikes.merge(from.source.copy(), 1, Integer::sum) == 1) {
        skip(1, "failed");
      } else {
        fetch.fail(why);
      }
    } else {
      if (why.fault() == Fault.STALE_HANDLE
          || strikes.merge(from.source.copy(), 1, Integer::sum) >= MOST_STRIKES) {
        drop(from, "failed", why);
      } else {
        skip(1, "failed");
      }
    }
  }
}
