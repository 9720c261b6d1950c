package dev.remora.internal.endpoint.node;

import dev.remora.RdmaPublication;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol.BeginCopy;
import dev.remora.internal.endpoint.Protocol.Commit;
import dev.remora.internal.endpoint.Protocol.Finished;
import dev.remora.internal.endpoint.client.Visit;
import dev.remora.internal.endpoint.replica.Holder;
import dev.remora.internal.endpoint.replica.NodeKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Publishes a value, and has other nodes fetch it. Close it after the write that enters their
 * copies in the table: each node then frees its copy unless that write has been applied. Its
 * methods block.
 */
final class Spread implements AutoCloseable {
  /** The id that the write must have. */
  final long claim = ThreadLocalRandom.current().nextLong();

  private final Parts parts;
  private final String name;
  private final Value value;
  private final List<RdmaPublication> publications = new ArrayList<>();
  private final List<Visit> visits = new CopyOnWriteArrayList<>();
  private final List<Problem> failures = new CopyOnWriteArrayList<>();

  /** The caller holds the value until it has closed this. */
  Spread(Parts parts, String name, Value value) {
    this.parts = parts;
    this.name = name;
    this.value = value;
  }

  /** Makes so many copies on other nodes among these, or as many as it can. */
  List<Holder> to(List<NodeKey> nodes, int wanted) {
    List<NodeKey> untried = new ArrayList<>(nodes);
    untried.remove(parts.self());
    Collections.shuffle(untried);
    List<Holder> made = new ArrayList<>();
    while (made.size() < wanted && !untried.isEmpty()) {
      publish();
      List<NodeKey> wave = untried.subList(0, Math.min(wanted - made.size(), untried.size()));
      wave.stream()
          .map(it -> CompletableFuture.supplyAsync(() -> copyTo(it), Parts.BLOCKING))
          .toList()
          .forEach(it -> it.join().ifPresent(made::add));
      wave.clear();
    }
    return made;
  }

  /** Why nodes have made no copy. */
  List<Problem> failures() {
    return failures;
  }

  @Override
  public void close() {
    publications.forEach(parts.rdma()::withdraw);
    visits.forEach(it -> Parts.BLOCKING.execute(it::close));
  }

  private void publish() {
    if (publications.isEmpty()) {
      value
          .spans(0, value.size())
          .join()
          .forEach(
              it ->
                  publications.add(parts.rdma().publish(it.buffer()).toCompletableFuture().join()));
    }
  }

  private Optional<Holder> copyTo(NodeKey node) {
    var holder = new Holder(node, ThreadLocalRandom.current().nextLong());
    try {
      var visit =
          new Visit(
              parts.caller(),
              node.address(),
              replyTo -> new BeginCopy(name, holder, claim, publications, replyTo),
              parts.settings().answerTimeout());
      visits.add(visit);
      visit.await(visit.ask(replyTo -> new Commit(value.size(), replyTo), Finished.class));
      return Optional.of(holder);
    } catch (Problem problem) {
      failures.add(problem);
      return Optional.empty();
    }
  }
}
