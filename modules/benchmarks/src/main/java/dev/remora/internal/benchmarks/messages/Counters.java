package dev.remora.internal.benchmarks.messages;

import dev.remora.internal.benchmarks.pair.RunFailure;
import java.util.Optional;
import java.util.stream.Stream;

/** The counters of both nodes of a pair, at one time. */
record Counters(Answer.Status first, Answer.Status second) {
  private static final String ARTERY = "artery";

  long compilerMillis() {
    return first.compilerMillis() + second.compilerMillis();
  }

  /** The transport whose lanes have carried all of a round, if there is one. */
  Optional<String> laneSince(Counters before, Answer.Ran round) {
    if (first.sentOver(ARTERY) > before.first.sentOver(ARTERY)
        || second.sentOver(ARTERY) > before.second.sentOver(ARTERY)) {
      return Optional.empty();
    }
    return Stream.of("shm", "verbs", "tcp")
        .filter(it -> first.sentOver(it) - before.first.sentOver(it) >= round.sent())
        .filter(it -> second.sentOver(it) - before.second.sentOver(it) >= round.replies())
        .findFirst();
  }

  /** Throws unless the round went the way that the contestant stands for. */
  void checkWay(Contestant contestant, Counters before, Answer.Ran round) {
    if (contestant != Contestant.REMORA) {
      if (!first.sent().isEmpty() || !second.sent().isEmpty()) {
        throw new RunFailure(contestant + " ran with remora.remoting on");
      }
    } else if (laneSince(before, round).isEmpty()) {
      throw new RunFailure(
          "not all messages went over Remora's lanes; the nodes have sent %s and %s"
              .formatted(first.sent(), second.sent()));
    }
  }
}
