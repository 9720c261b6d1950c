package dev.remora.internal.endpoint.replica;

import dev.remora.internal.endpoint.replica.PeerMessage.Mood;
import dev.remora.internal.endpoint.replica.PeerMessage.Standing;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Chooses which node proposes the next view, and which nodes that view has.
 *
 * @param standings what a node has last said of itself, if it answers; this node's too
 */
record Succession(
    Surroundings around, Liveness liveness, Function<NodeKey, Optional<Standing>> standings) {
  /** Whether this is the first node of the view that has every write, answers and stays. */
  boolean isProposer(View present) {
    return present.nodes().stream()
        .filter(
            it ->
                (!it.equals(around.self()) && liveness.isNew(it))
                    || standings
                        .apply(it)
                        .filter(
                            known ->
                                known.mood() != Mood.DONE
                                    && (present.isComplete(it, known.installed())
                                        || it.equals(present.leader())))
                        .isPresent())
        .findFirst()
        .equals(Optional.of(around.self()));
  }

  /** The view that this node would propose, and lead. */
  View successorOf(View present, Table table) {
    long number = present.number() + 1;
    Stream<View.Seat> kept =
        present.seats().stream()
            .filter(
                it ->
                    it.node().equals(around.self())
                        || liveness.isNew(it.node())
                        || standings
                            .apply(it.node())
                            .filter(known -> known.mood() != Mood.DONE)
                            .isPresent())
            .sorted(Comparator.comparing(it -> !it.node().equals(around.self())));
    Stream<View.Seat> added =
        around.members().stream()
            .filter(
                it ->
                    !present.has(it)
                        && !table.expelled().contains(it)
                        && liveness
                            .heard(it)
                            .filter(
                                known ->
                                    known.mood() != Mood.DONE
                                        && (known.view() == null
                                            || known.view().cluster() == present.cluster()))
                            .isPresent())
            .map(it -> new View.Seat(it, number));
    return new View(present.cluster(), number, Stream.concat(kept, added).toList());
  }
}
