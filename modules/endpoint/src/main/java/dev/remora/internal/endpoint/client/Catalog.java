package dev.remora.internal.endpoint.client;

import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol.Describe;
import dev.remora.internal.endpoint.Protocol.Entry;
import dev.remora.internal.endpoint.Protocol.Find;
import dev.remora.internal.endpoint.Protocol.Finished;
import dev.remora.internal.endpoint.Protocol.Listed;
import dev.remora.internal.endpoint.Protocol.Page;
import dev.remora.internal.endpoint.Protocol.Peer;
import dev.remora.internal.endpoint.Protocol.Remove;
import dev.remora.internal.endpoint.Protocol.Reply;
import dev.remora.internal.endpoint.Protocol.ToStore;
import dev.remora.internal.endpoint.Protocol.Usage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.pekko.actor.typed.ActorRef;

/**
 * Asks every node what it holds. One that stays silent is left out from then on. Its methods block.
 */
public final class Catalog {
  /** A buffer, and the node that has it. */
  public record Held(Entry entry, Peer node) {
    static final Comparator<Held> BY_VERSION = Comparator.comparing(it -> it.entry.version());
  }

  private final Client client;
  private final List<Peer> silent = new ArrayList<>();

  public Catalog(Client client) {
    this.client = client;
    client.peers().stream()
        .filter(it -> !it.reachable() || it.store() == null)
        .forEach(silent::add);
  }

  /** Words on the nodes that did not answer, if any. */
  public Optional<String> gap() {
    return silent.isEmpty()
        ? Optional.empty()
        : Optional.of(
            silent.stream().map(Peer::address).collect(Collectors.joining(", "))
                + " did not answer");
  }

  /** The newest value, if there is one. */
  public Optional<Held> find(String name) {
    // A name that moves to another node meanwhile can be missed at both.
    return holders(name).stream()
        .max(Held.BY_VERSION)
        .or(() -> holders(name).stream().max(Held.BY_VERSION));
  }

  /** The newest value. */
  public Held require(String name) {
    return find(name)
        .orElseThrow(
            () ->
                Problem.unknownName(
                    name,
                    gap()
                        .map(it -> " on the nodes that answer; " + it)
                        .orElse("; remora ls lists them")));
  }

  public Held remove(String name) {
    Held newest = require(name);
    client.call(
        newest.node, replyTo -> new Remove(name, newest.entry.version(), replyTo), Finished.class);
    return newest;
  }

  /** The newest value of each name, in the order of the names. */
  public List<Held> list() {
    Map<String, Held> newest = new TreeMap<>();
    askAll(replyTo -> new Page("", replyTo), Listed.class)
        .forEach(
            (node, first) -> {
              for (Listed page = first; ; ) {
                page.entries()
                    .forEach(
                        it ->
                            newest.merge(
                                it.name(),
                                new Held(it, node),
                                BinaryOperator.maxBy(Held.BY_VERSION)));
                if (!page.more()) {
                  break;
                }
                String last = page.entries().getLast().name();
                page = client.call(node, replyTo -> new Page(last, replyTo), Listed.class);
              }
            });
    return List.copyOf(newest.values());
  }

  /** Of the nodes that answer. */
  public Map<Peer, Usage> usage() {
    return askAll(Describe::new, Usage.class);
  }

  private List<Held> holders(String name) {
    List<Held> found = new ArrayList<>();
    askAll(replyTo -> new Find(name, replyTo), Listed.class)
        .forEach((node, listed) -> listed.entries().forEach(it -> found.add(new Held(it, node))));
    return found;
  }

  private <R extends Reply> Map<Peer, R> askAll(
      Function<ActorRef<Reply>, ToStore> request, Class<R> expected) {
    Map<Peer, CompletableFuture<R>> asked = new LinkedHashMap<>();
    for (Peer node : client.peers()) {
      if (!silent.contains(node)) {
        asked.put(
            node,
            client.ask(
                Objects.requireNonNull(node.store()),
                request,
                expected,
                client.settings().answerTimeout()));
      }
    }
    Map<Peer, R> answers = new LinkedHashMap<>();
    asked.forEach(
        (node, answer) ->
            Client.inTime(answer)
                .ifPresentOrElse(it -> answers.put(node, it), () -> silent.add(node)));
    return answers;
  }
}
