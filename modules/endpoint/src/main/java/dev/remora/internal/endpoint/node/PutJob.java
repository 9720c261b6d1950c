package dev.remora.internal.endpoint.node;

import dev.remora.internal.benchmarks.pair.RunFailure;
import dev.remora.internal.endpoint.Names;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol;
import dev.remora.internal.endpoint.Protocol.BeginPut;
import dev.remora.internal.endpoint.Protocol.Listed;
import dev.remora.internal.endpoint.Protocol.Move;
import dev.remora.internal.endpoint.Protocol.Reply;
import dev.remora.internal.endpoint.replica.Command;
import dev.remora.internal.endpoint.replica.Entry;
import dev.remora.internal.endpoint.replica.Holder;
import dev.remora.internal.endpoint.replica.NodeKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The node's side of a put. The value gets its name only when all of it is here and has its copies,
 * and never changes afterwards.
 */
final class PutJob implements Session.Job {
  private final Parts parts;
  private final BeginPut put;
  private final Value value;
  private final Moves moves;
  private boolean committed;
  private volatile boolean closed;

  /** {@code stayers} are the nodes that could take a copy now. */
  PutJob(Parts parts, BeginPut put, List<NodeKey> stayers) {
    this.parts = parts;
    this.put = put;
    Names.checked(put.name());
    if (put.copies() < 1 || (put.copies() != Entry.ALL && put.copies() > stayers.size())) {
      throw new RunFailure(
          "%d copies need as many nodes, and %d can take one now; ask for fewer, or for all"
              .formatted(put.copies(), stayers.size()));
    }
    value =
        put.size() == Protocol.UNKNOWN_SIZE
            ? new Value(parts.capacity())
            : Value.inParts(parts.capacity(), put.size());
    moves = new Moves(parts.rdma(), value, true, 0);
  }

  @Override
  public CompletionStage<? extends Reply> onMove(Move move) {
    return moves.run(
        move, committed ? -1 : put.size() == Protocol.UNKNOWN_SIZE ? Long.MAX_VALUE : put.size());
  }

  @Override
  public CompletionStage<? extends Reply> onCommit(long size) {
    if (committed || !moves.haveReached(size) || size != value.size()) {
      throw new RunFailure("not all of the put has arrived, so the name stays as it was");
    }
    committed = true;
    value.hold();
    return CompletableFuture.supplyAsync(this::name, Parts.BLOCKING)
        .whenComplete((_, _) -> value.release());
  }

  @Override
  public void close() {
    closed = true;
    value.release();
  }

  private Listed name() {
    value.trim();
    Registry registry = parts.registry();
    var own = new Holder(parts.self(), ThreadLocalRandom.current().nextLong());
    try (var spread = new Spread(parts, put.name(), value)) {
      registry.keep(put.name(), own.copy(), spread.claim, value).join();
      List<Holder> holders = new ArrayList<>(List.of(own));
      if (put.copies() > 1) {
        List<NodeKey> asked = registry.stayers().join();
        holders.addAll(spread.to(asked, put.copies() - 1));
        if (!areEnough(holders, asked)) {
          throw tooFew(holders.size(), spread);
        }
      }
      if (closed) {
        throw new RunFailure("the put was interrupted");
      }
      var entry =
          new Entry(
              put.name(),
              value.size(),
              own.copy(),
              put.copies(),
              holders,
              System.currentTimeMillis());
      registry.submit(spread.claim, new Command.Put(entry)).join();
      return new Listed(List.of(entry), false);
    } finally {
      registry.settle(own.copy());
    }
  }

  /**
   * A put to all nodes does without those that the cluster has gone on without. They get a copy
   * when they are back.
   */
  private boolean areEnough(List<Holder> holders, List<NodeKey> asked) {
    if (put.copies() != Entry.ALL) {
      return holders.size() >= put.copies();
    }
    List<NodeKey> missing = new ArrayList<>(asked);
    holders.forEach(it -> missing.remove(it.node()));
    return missing.isEmpty() || Collections.disjoint(missing, parts.registry().stayers().join());
  }

  private static Problem tooFew(int made, Spread spread) {
    Optional<Problem> refusal =
        spread.failures().stream().filter(it -> it.kind() != Problem.Kind.NO_NODE).findFirst();
    return new Problem(
        refusal.map(Problem::kind).orElse(Problem.Kind.OTHER),
        "only %d of the copies could be made, so the name stays as it was: %s"
            .formatted(
                made,
                refusal
                    .or(() -> spread.failures().stream().findFirst())
                    .map(Problem::getMessage)
                    .orElse("too few nodes answer")));
  }
}
