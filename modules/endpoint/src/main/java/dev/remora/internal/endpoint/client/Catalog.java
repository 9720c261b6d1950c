package dev.remora.internal.endpoint.client;

import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol;
import dev.remora.internal.endpoint.Protocol.Describe;
import dev.remora.internal.endpoint.Protocol.Find;
import dev.remora.internal.endpoint.Protocol.Listed;
import dev.remora.internal.endpoint.Protocol.Page;
import dev.remora.internal.endpoint.Protocol.Peer;
import dev.remora.internal.endpoint.Protocol.Recover;
import dev.remora.internal.endpoint.Protocol.Recovered;
import dev.remora.internal.endpoint.Protocol.Remove;
import dev.remora.internal.endpoint.Protocol.Reply;
import dev.remora.internal.endpoint.Protocol.ToRegistry;
import dev.remora.internal.endpoint.Protocol.Usage;
import dev.remora.internal.endpoint.replica.Entry;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.pekko.actor.typed.ActorRef;

/** The cluster's names, as the node that the client has found tells of them. Its methods block. */
public final class Catalog {
  private final Client client;
  private final Caller caller;
  private final Set<String> silent = new LinkedHashSet<>();

  public Catalog(Client client) {
    this.client = client;
    caller = client.caller();
    client.peers().stream().filter(it -> !it.reachable()).forEach(it -> silent.add(it.address()));
  }

  /** Words on the nodes that did not answer, if any. */
  public Optional<String> gap() {
    return silent.isEmpty()
        ? Optional.empty()
        : Optional.of(String.join(", ", silent) + " did not answer");
  }

  public Optional<Entry> find(String name) {
    return findThrough(client.node(), name);
  }

  public Entry require(String name) {
    return find(name).orElseThrow(() -> unknown(name));
  }

  public Entry remove(String name) {
    return Caller.inTime(ask(client.node(), replyTo -> new Remove(name, replyTo), Listed.class))
        .orElseThrow(
            () ->
                new Problem(
                    Problem.Kind.NO_NODE,
                    Caller.silent(client.node()).getMessage()
                        + "; the name may or may not have been removed"))
        .entries()
        .stream()
        .findFirst()
        .orElseThrow(() -> unknown(name));
  }

  /** In the order of the names. */
  public List<Entry> list() {
    List<Entry> all = new ArrayList<>();
    Listed page;
    do {
      String after = all.isEmpty() ? "" : all.getLast().name();
      page =
          Caller.await(
              client.node(), ask(client.node(), replyTo -> new Page(after, replyTo), Listed.class));
      all.addAll(page.entries());
    } while (page.more());
    return all;
  }

  /** Has the cluster give up the nodes that do not answer, and returns them. */
  public List<String> recover() {
    List<String> lost =
        Caller.await(client.node(), ask(client.node(), Recover::new, Recovered.class)).nodes();
    silent.clear();
    return lost;
  }

  /** Of the nodes that answer. */
  public Map<Peer, Usage> usage() {
    Map<Peer, CompletableFuture<Usage>> asked = new LinkedHashMap<>();
    client.peers().stream()
        .filter(Peer::reachable)
        .forEach(
            it ->
                asked.put(
                    it,
                    caller.ask(
                        it.address(),
                        Protocol.STORE,
                        Describe::new,
                        Usage.class,
                        caller.settings().answerTimeout())));
    Map<Peer, Usage> answers = new LinkedHashMap<>();
    asked.forEach(
        (node, answer) ->
            Caller.inTime(answer)
                .ifPresentOrElse(it -> answers.put(node, it), () -> silent.add(node.address())));
    return answers;
  }

  boolean isSilent(String node) {
    return silent.contains(node);
  }

  void onSilent(String node) {
    silent.add(node);
  }

  /** As {@link #find}, through another node if the first has fallen silent. */
  Optional<Entry> findAgain(String name) {
    return findThrough(
        client.peers().stream()
            .map(Peer::address)
            .filter(it -> !isSilent(it))
            .findFirst()
            .orElseThrow(() -> Caller.silent(client.node())),
        name);
  }

  static Problem unknown(String name) {
    return Problem.unknownName(name, "; remora ls lists them");
  }

  private Optional<Entry> findThrough(String node, String name) {
    return Caller.await(node, ask(node, replyTo -> new Find(name, replyTo), Listed.class))
        .entries()
        .stream()
        .findFirst();
  }

  private <R extends Reply> CompletableFuture<R> ask(
      String node, Function<ActorRef<Reply>, ToRegistry> request, Class<R> expected) {
    return caller.ask(
        node, Protocol.REGISTRY, request, expected, caller.settings().silenceTimeout());
  }
}
