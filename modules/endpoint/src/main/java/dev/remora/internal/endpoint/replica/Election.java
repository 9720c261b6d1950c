package dev.remora.internal.endpoint.replica;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.endpoint.replica.PeerMessage.Accept;
import dev.remora.internal.endpoint.replica.PeerMessage.Accepted;
import dev.remora.internal.endpoint.replica.PeerMessage.Ballot;
import dev.remora.internal.endpoint.replica.PeerMessage.Prepare;
import dev.remora.internal.endpoint.replica.PeerMessage.Promise;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Paxos on the successor of one view, among that view's nodes.
 *
 * <p>A majority decides. Fewer may, if they are all that is left alive, and the dead cannot have
 * decided anything without them.
 */
final class Election {
  /** A try that has not ended by then is given up for a new one. */
  private static final int TRY_TICKS = 4;

  private final Surroundings around;
  private final Liveness liveness;
  private final View view;
  private final Supplier<View> wanted;
  private final Consumer<View> onDecided;

  // As an acceptor.
  private @Nullable Ballot promised;
  private @Nullable Ballot acceptedBallot;
  private @Nullable View accepted;
  private boolean votedForAnother;

  // As a proposer.
  private final Map<NodeKey, Promise> promises = new HashMap<>();
  private final Set<NodeKey> accepters = new HashSet<>();
  private @Nullable Ballot ballot;
  private @Nullable View proposed;
  private long highestRound;
  private int ticks;

  Election(
      Surroundings around,
      Liveness liveness,
      View view,
      Supplier<View> wanted,
      Consumer<View> onDecided) {
    this.around = around;
    this.liveness = liveness;
    this.view = view;
    this.wanted = wanted;
    this.onDecided = onDecided;
  }

  boolean isVoting() {
    return promised != null;
  }

  /** Whether another node's try has this node's promise. */
  boolean hasVotedForAnother() {
    return votedForAnother;
  }

  boolean isQuorum(Collection<NodeKey> nodes) {
    List<NodeKey> others = view.nodes().stream().filter(it -> !nodes.contains(it)).toList();
    return view.seats().size() - others.size() >= view.majority()
        || (others.stream().allMatch(liveness::isDead)
            && others.stream().filter(it -> !liveness.diedClean(it)).count() < view.majority());
  }

  /** Starts a try, unless one is under way. */
  void propose() {
    if (ballot == null) {
      ballot = new Ballot(++highestRound, around.self().uid());
      proposed = null;
      promises.clear();
      accepters.clear();
      // A random start keeps two proposers from blocking each other for ever.
      ticks = -Math.floorMod(around.randomLong(), TRY_TICKS);
      broadcast(new Prepare(view.number(), ballot));
    }
  }

  void tick() {
    if (ballot != null && ++ticks > TRY_TICKS) {
      ballot = null;
    } else if (ballot != null && proposed == null) {
      askToAccept(ballot);
    }
  }

  void onPrepare(NodeKey from, Prepare prepare) {
    promise(from, prepare.ballot());
    around.send(
        from, new Promise(view.number(), requireNonNull(promised), acceptedBallot, accepted));
  }

  void onPromise(NodeKey from, Promise promise) {
    highestRound = Math.max(highestRound, promise.ballot().round());
    if (promise.ballot().equals(ballot) && proposed == null) {
      promises.put(from, promise);
      // A node that is not asked holds the others up for the length of a lease.
      if (view.nodes().stream()
          .allMatch(
              it ->
                  promises.containsKey(it)
                      || (!it.equals(around.self()) && liveness.heard(it).isEmpty()))) {
        askToAccept(promise.ballot());
      }
    }
  }

  void onAccept(NodeKey from, Accept accept) {
    List<NodeKey> unasked =
        view.nodes().stream()
            .filter(it -> !accept.asked().contains(it) && !it.equals(around.self()))
            .toList();
    boolean free = unasked.stream().filter(it -> !liveness.tryIgnore(it)).toList().isEmpty();
    if (free && promise(from, accept.ballot())) {
      acceptedBallot = accept.ballot();
      accepted = accept.next();
      around.send(from, new Accepted(view.number(), accept.ballot()));
    }
  }

  void onAccepted(NodeKey from, Accepted answer) {
    if (answer.ballot().equals(ballot)
        && proposed != null
        && accepters.add(from)
        && isQuorum(accepters)) {
      onDecided.accept(proposed);
    }
  }

  private boolean promise(NodeKey proposer, Ballot asked) {
    highestRound = Math.max(highestRound, asked.round());
    if (promised != null && asked.compareTo(promised) < 0) {
      return false;
    }
    promised = asked;
    votedForAnother |= !proposer.equals(around.self());
    return true;
  }

  private void askToAccept(Ballot own) {
    if (promises.containsKey(around.self()) && isQuorum(promises.keySet())) {
      proposed =
          promises.values().stream()
              .filter(it -> it.acceptedBallot() != null)
              .max(Comparator.comparing(it -> requireNonNull(it.acceptedBallot())))
              .map(Promise::accepted)
              .orElseGet(wanted);
      broadcast(
          new Accept(view.number(), own, requireNonNull(proposed), List.copyOf(promises.keySet())));
    }
  }

  private void broadcast(PeerMessage message) {
    view.nodes().forEach(it -> around.send(it, message));
  }
}
