package dev.remora.internal.endpoint.node;

import dev.remora.internal.benchmarks.pair.RunFailure;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.replica.Answer;
import dev.remora.internal.endpoint.replica.Command;
import dev.remora.internal.endpoint.replica.NodeKey;
import dev.remora.internal.endpoint.replica.PeerMessage.Mood;
import dev.remora.internal.endpoint.replica.Replica;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The cluster's table of names and this node's copies, for the rest of the node. Any thread may
 * call it: the work is done inside the {@link RegistryActor}.
 */
final class Registry {
  private final NodeKey self;
  private final Replica replica;
  private final Shelf shelf;
  private final Executor inside;

  Registry(NodeKey self, Replica replica, Shelf shelf, Executor inside) {
    this.self = self;
    this.replica = replica;
    this.shelf = shelf;
    this.inside = inside;
  }

  int buffers() {
    return shelf.count();
  }

  CompletableFuture<Answer> submit(Command command) {
    return submit(ThreadLocalRandom.current().nextLong(), command);
  }

  /** Fails with a {@link Problem} unless the command has been applied. */
  CompletableFuture<Answer> submit(long id, Command command) {
    var reply = new CompletableFuture<Answer>();
    inside.execute(
        () ->
            replica.submit(
                id,
                command,
                new Replica.Reply() {
                  @Override
                  public void onAnswer(Answer answer) {
                    switch (answer.outcome()) {
                      case DONE -> reply.complete(answer);
                      case CANCELLED ->
                          reply.completeExceptionally(
                              new RunFailure(
                                  "a node that took a copy has given it up or has been removed, so"
                                      + " the name stays as it was; try again"));
                      case FORGOTTEN -> onLate(true);
                    }
                  }

                  @Override
                  public void onLate(boolean mayApply) {
                    reply.completeExceptionally(cannotKnow(mayApply));
                  }
                }));
    return reply;
  }

  /**
   * The nodes that can take a copy. It waits until this node is in step with its cluster, and fails
   * if it is leaving.
   */
  CompletableFuture<List<NodeKey>> stayers() {
    return submit(new Command.Find(""))
        .thenApplyAsync(
            _ -> {
              checkStaying();
              return replica.stayers();
            },
            inside);
  }

  /**
   * Holds a copy for the write with the id {@code claim}. The caller holds the value until this
   * completes, and then {@linkplain #settle settles} the copy.
   */
  CompletableFuture<Void> keep(String name, long copy, long claim, Value value) {
    return CompletableFuture.runAsync(
        () -> {
          checkStaying();
          shelf.add(name, copy, claim, value.hold());
        },
        inside);
  }

  /**
   * Cancels the copy's write, unless that has been applied. So the shelf learns whether it must
   * keep the copy.
   */
  void settle(long copy) {
    inside.execute(
        () ->
            shelf
                .claimOf(copy)
                .ifPresent(
                    claim ->
                        replica.submit(
                            claim,
                            new Command.Cancel(),
                            new Replica.Reply() {
                              @Override
                              public void onAnswer(Answer answer) {
                                if (answer.outcome() == Answer.Outcome.FORGOTTEN) {
                                  settle(copy);
                                } else {
                                  shelf.onSettled(copy, answer.writes());
                                  // A node looks at its shelf in each round, and the next may be
                                  // far off.
                                  var _ = submit(new Command.Find(""));
                                }
                              }

                              @Override
                              public void onLate(boolean mayApply) {}
                            })));
  }

  /** The caller must release it. */
  CompletableFuture<Value> hold(String name, long copy) {
    return CompletableFuture.supplyAsync(
        () -> shelf.hold(name, copy).orElseThrow(() -> Problem.unknownName(name, "")), inside);
  }

  /** Gives up the nodes that do not answer. */
  CompletableFuture<List<NodeKey>> recover() {
    return CompletableFuture.supplyAsync(
        () -> {
          if (!replica.isServing()) {
            replica
                .newerReplica()
                .ifPresent(
                    it -> {
                      throw new RunFailure(
                          "the node %s knows of later changes; run this with --seed %s"
                              .formatted(it, it));
                    });
          }
          return replica.recover();
        },
        inside);
  }

  private void checkStaying() {
    if (replica.mood() != Mood.STAYING) {
      throw new Problem(Problem.Kind.NO_NODE, "the node " + self + " is leaving its cluster");
    }
  }

  private Problem cannotKnow(boolean mayApply) {
    List<String> silent =
        replica.watched().stream()
            .filter(it -> !replica.hears(it))
            .map(NodeKey::address)
            .sorted()
            .toList();
    return new Problem(
        Problem.Kind.NO_NODE,
        "the node %s cannot know what is current, because %s; it keeps its buffers and serves again when the cluster is back, or after remora recover if those nodes are gone for good%s"
            .formatted(
                self,
                silent.isEmpty()
                    ? "other nodes cannot be reached"
                    : "it gets no answer from " + String.join(", ", silent),
                mayApply ? "; the change may or may not have been made" : ""));
  }
}
