package dev.remora.internal.broadcast;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.model.Publication;
import dev.remora.internal.wire.BroadcastMessage.Plan;
import dev.remora.internal.wire.BroadcastMessage.Source;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Chooses the sources of the copies that join a publication. A copy is given only sources that were
 * planned before it, or whole ones, so no two ever wait for each other.
 */
final class Planner {
  /** A chain is used while its delay is at most about this fraction of a transfer. */
  private static final int BLOCKS_FOR_EACH_LINK = 64;

  /** A plan names so many whole copies as a last resort, beside the source. */
  private static final int SPARES = 2;

  private final Publication of;
  private final Collection<Member> members;
  private final RandomGenerator random;

  /** The free places at the ends of the pipelines. */
  private final List<Lineage> tails = new ArrayList<>();

  /** {@code members} is a live view. */
  Planner(Publication of, Collection<Member> members, RandomGenerator random) {
    this.of = of;
    this.members = members;
    this.random = random;
  }

  /**
   * Gives each copy its lineage, unless no source is left. One copy of each host takes the bytes
   * over the network.
   */
  void place(List<Member> joining) {
    Map<Long, List<Member>> byHost = new HashMap<>();
    members.stream()
        .filter(it -> it.whole || it.isFetching())
        .sorted(Comparator.comparing(it -> !it.whole))
        .forEach(it -> byHost.computeIfAbsent(it.host, _ -> new ArrayList<>()).add(it));
    if (byHost.isEmpty()) {
      return;
    }
    List<Member> leaders = new ArrayList<>();
    Map<Member, List<Member>> followers = new LinkedHashMap<>();
    for (Member member : joining) {
      List<Member> neighbours = byHost.computeIfAbsent(member.host, _ -> new ArrayList<>());
      if (neighbours.isEmpty()) {
        leaders.add(member);
      } else {
        followers.put(member, neighbours.stream().limit(SPARES + 1).toList());
      }
      neighbours.add(member);
    }
    placeLeaders(leaders);
    followers.forEach(
        (member, neighbours) -> {
          // If its neighbours fail, it takes the place of the first.
          Lineage above =
              Objects.requireNonNullElse(neighbours.getFirst().lineage, Lineage.of(List.of()));
          for (Member neighbour : neighbours.reversed()) {
            above = above.below(neighbour);
          }
          member.lineage = above;
        });
  }

  Plan planOf(Member member, List<Member> whole) {
    Lineage lineage =
        member.lineage == null ? Lineage.of(List.of()) : member.lineage.withoutThoseThatLeft();
    List<Member> spares = sparesAmong(whole, List.of());
    return new Plan(member.copy, sources(lineage.even(), spares), sources(lineage.odd(), spares));
  }

  /**
   * For a copy whose sources have failed. Copies that are not whole may be waiting for this very
   * one.
   */
  Plan rescue(Member member, List<Long> without) {
    List<Source> sources = sources(List.of(), sparesAmong(whole(), without));
    return new Plan(member.copy, sources, sources);
  }

  List<Member> whole() {
    return members.stream().filter(it -> it.whole).toList();
  }

  private void placeLeaders(List<Member> leaders) {
    if (leaders.isEmpty()) {
      return;
    }
    tails.replaceAll(Lineage::withoutThoseThatLeft);
    tails.removeIf(
        it ->
            it.even().isEmpty()
                || it.odd().isEmpty()
                || it.parents().allMatch(parent -> parent.whole));
    List<Lineage> free = idleCopies(leaders.size());
    while (free.size() < leaders.size() && !tails.isEmpty()) {
      free.add(tails.removeFirst());
    }
    if (free.isEmpty()) {
      free.add(Lineage.of(sparesAmong(whole(), List.of())));
    }
    long fetching = members.stream().filter(Member::isFetching).count();
    boolean chains =
        fetching + leaders.size()
            <= (long) free.size() * Math.max(2, of.blocks() / BLOCKS_FOR_EACH_LINK);
    for (int i = 0; i < free.size(); i++) {
      List<Member> share =
          leaders.subList(i * leaders.size() / free.size(), (i + 1) * leaders.size() / free.size());
      tails.add(chains ? Layout.chain(free.get(i), share) : Layout.trees(free.get(i), share));
    }
  }

  /**
   * The places behind whole copies whose hosts send to no other, each with another such copy to
   * turn to.
   */
  private List<Lineage> idleCopies(int most) {
    Set<Long> taken =
        members.stream()
            .filter(Member::isFetching)
            .flatMap(
                it ->
                    requireNonNull(it.lineage)
                        .withoutThoseThatLeft()
                        .parents()
                        .filter(parent -> parent.host != it.host))
            .map(it -> it.host)
            .collect(Collectors.toCollection(HashSet::new));
    List<Member> whole = new ArrayList<>(whole());
    Collections.shuffle(whole, random);
    List<Lineage> places = new ArrayList<>();
    for (int i = 0; i < whole.size() && places.size() < most; i++) {
      if (taken.add(whole.get(i).host)) {
        places.add(
            Lineage.of(
                Stream.of(whole.get(i), whole.get((i + 1) % whole.size())).distinct().toList()));
      }
    }
    return places;
  }

  /** A few at random, and then the source. */
  private List<Member> sparesAmong(List<Member> whole, List<Long> without) {
    List<Member> usable = whole.stream().filter(it -> !without.contains(it.copy)).toList();
    if (usable.isEmpty()) {
      return usable;
    }
    // The source, if it is still there, is the oldest member.
    return Stream.concat(
            random.ints(SPARES, 0, usable.size()).mapToObj(usable::get),
            Stream.of(usable.getFirst()))
        .distinct()
        .toList();
  }

  private static List<Source> sources(List<Member> near, List<Member> spares) {
    return Stream.concat(
            near.stream().map(it -> it.asSource(true)),
            spares.stream().filter(it -> !near.contains(it)).map(it -> it.asSource(false)))
        .toList();
  }
}
