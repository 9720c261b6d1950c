package dev.remora.internal.endpoint.node;

import dev.remora.internal.endpoint.HostPort;
import dev.remora.internal.endpoint.Protocol.Peer;
import dev.remora.internal.endpoint.replica.NodeKey;
import dev.remora.internal.endpoint.replica.PeerMessage;
import dev.remora.internal.endpoint.replica.Replica;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.pekko.Done;
import org.apache.pekko.cluster.Member;
import org.apache.pekko.cluster.MemberStatus;
import org.apache.pekko.cluster.typed.Cluster;

/** The cluster's nodes, as this node knows them now. Thread-safe. */
final class Roster {
  private static final String ROLE = "remora-node";

  private final Cluster cluster;
  private final NodeKey self;
  private final CompletableFuture<Done> ready = new CompletableFuture<>();
  private volatile Set<NodeKey> silent = Set.of();
  private volatile Set<NodeKey> lastKnown = Set.of();
  private volatile boolean serving;

  Roster(Cluster cluster) {
    this.cluster = cluster;
    self = keyOf(cluster.selfMember());
  }

  static NodeKey keyOf(Member member) {
    return new NodeKey(HostPort.of(member.address()).toString(), member.uniqueAddress().longUid());
  }

  NodeKey self() {
    return self;
  }

  /** From the replica's actor. */
  void update(Replica replica) {
    Set<NodeKey> others = others();
    silent = others.stream().filter(replica::isSilent).collect(Collectors.toUnmodifiableSet());
    if (isMember()) {
      lastKnown = others;
    }
    serving = replica.isServing() && replica.mood() == PeerMessage.Mood.STAYING;
    if (serving) {
      ready.complete(Done.done());
    }
  }

  /** Whether it takes requests, and can answer them. */
  boolean isServing() {
    return serving;
  }

  /** Completes when it serves for the first time. */
  CompletionStage<Done> whenReady() {
    return ready;
  }

  boolean isSilent(NodeKey node) {
    return silent.contains(node);
  }

  boolean isMember() {
    return !cluster.isTerminated() && members().anyMatch(it -> keyOf(it).equals(self));
  }

  boolean isOldest() {
    return members()
        .filter(it -> it.status().equals(MemberStatus.up()))
        .min(Member.ageOrdering())
        .filter(it -> keyOf(it).equals(self))
        .isPresent();
  }

  Set<NodeKey> others() {
    return members()
        .map(Roster::keyOf)
        .filter(it -> !it.equals(self))
        .collect(Collectors.toUnmodifiableSet());
  }

  /** The other nodes, when this one was last a member. */
  List<HostPort> lastKnown() {
    return lastKnown.stream().map(it -> HostPort.parse(it.address())).toList();
  }

  /** This node first. */
  List<Peer> peers() {
    return members()
        .sorted(Comparator.comparing(it -> !keyOf(it).equals(self)))
        .map(
            it ->
                new Peer(
                    keyOf(it).address(),
                    it.status().toString().toLowerCase(Locale.ROOT),
                    !silent.contains(keyOf(it))))
        .toList();
  }

  private Stream<Member> members() {
    return StreamSupport.stream(cluster.state().getMembers().spliterator(), false)
        .filter(
            it ->
                it.hasRole(ROLE)
                    && !List.of(MemberStatus.exiting(), MemberStatus.down()).contains(it.status()));
  }
}
