package dev.remora.internal.broadcast;

import dev.remora.internal.model.NodeId;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.wire.BroadcastMessage.Leave;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.pekko.Done;

/** The copies that a node serves, and the trackers that it runs. */
final class Holdings {
  private final Site site;
  private final Map<Long, Copy> copies = new HashMap<>();
  private final Map<Long, Set<Copy>> byPublication = new HashMap<>();
  private final Map<Long, Tracker> trackers = new HashMap<>();

  Holdings(Site site) {
    this.site = site;
  }

  /** Serves a copy until it has ended, and then tells the nodes that {@code toTell} names. */
  void add(Copy copy, Supplier<List<NodeId>> toTell) {
    long id = copy.of.id();
    copies.put(copy.number, copy);
    byPublication.computeIfAbsent(id, _ -> new LinkedHashSet<>()).add(copy);
    site.meters().addCopies(1);
    var _ =
        copy.ended()
            .thenRun(
                () -> {
                  copy.close();
                  copies.remove(copy.number);
                  byPublication.computeIfPresent(
                      id, (_, all) -> all.remove(copy) && all.isEmpty() ? null : all);
                  site.meters().addCopies(-1);
                  tracker(id).ifPresent(it -> it.onLeave(copy.number));
                  toTell.get().forEach(it -> site.send(it, new Leave(id, copy.number)));
                });
  }

  /** Empty once the copy has been closed. */
  Optional<Copy> copy(long number) {
    return Optional.ofNullable(copies.get(number)).filter(it -> !it.isClosed());
  }

  Optional<Tracker> tracker(long id) {
    return Optional.ofNullable(trackers.get(id));
  }

  Tracker track(Copy root) {
    var tracker = new Tracker(site, root, () -> trackers.remove(root.of.id()));
    trackers.put(root.of.id(), tracker);
    return tracker;
  }

  /** Whether this node would take a new fetch in the publisher's place. */
  boolean canStandIn(long id) {
    return tracker(id).map(Tracker::isOpen).orElseGet(() -> wholeCopy(id).isPresent());
  }

  /** The tracker for a fetch that reports here. A node with a whole copy starts one. */
  Optional<Tracker> trackerFor(long id) {
    return tracker(id).or(() -> wholeCopy(id).map(this::track));
  }

  /** The stage completes when no node reads the publisher's source any more. */
  CompletableFuture<Done> withdraw(long id) {
    byPublication.getOrDefault(id, Set.of()).stream()
        .filter(it -> !it.of.publisher().equals(site.self()))
        .forEach(Copy::retire);
    Copy source = copies.get(id);
    Optional<Tracker> tracker = tracker(id);
    tracker.ifPresent(Tracker::withdraw);
    return tracker
        .map(it -> it.withdrawn)
        .orElseGet(Stages::done)
        .thenCompose(_ -> source == null ? Stages.done() : source.ended());
  }

  /**
   * A tracker no longer wants that copy served. The fetches that this node has taken in its place
   * finish first. The stage completes when no node reads the copy any more.
   */
  CompletableFuture<Done> onEnd(long id, long number) {
    Optional<Tracker> own = tracker(id).filter(it -> it.needs(number));
    copy(number)
        .ifPresent(
            it -> {
              it.hidden = true;
              own.ifPresentOrElse(Tracker::withdraw, it::close);
            });
    Copy ending = copies.get(number);
    return ending == null ? Stages.done() : ending.ended();
  }

  void onGone(long incarnation) {
    List.copyOf(trackers.values()).forEach(it -> it.onGone(incarnation));
  }

  /**
   * The publisher's own tracker outlives all copies, so one that it has no more is never started
   * again.
   */
  private Optional<Copy> wholeCopy(long id) {
    return byPublication.getOrDefault(id, Set.of()).stream()
        .filter(
            it ->
                it.isWhole()
                    && !it.hidden
                    && !it.isClosed()
                    && !it.of.publisher().equals(site.self()))
        .findFirst();
  }
}
