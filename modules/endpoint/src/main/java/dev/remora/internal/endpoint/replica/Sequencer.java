package dev.remora.internal.endpoint.replica;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.endpoint.replica.PeerMessage.Answered;
import dev.remora.internal.endpoint.replica.PeerMessage.Append;
import dev.remora.internal.endpoint.replica.PeerMessage.Install;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The leader's part in one view. It gives every node its table, and then orders the requests in
 * rounds. A request is answered only when all nodes have acknowledged its round, so none of them
 * has moved on to a later view.
 */
final class Sequencer {
  private record Waiting(NodeKey origin, Request request) {}

  private record Owed(NodeKey origin, Answer answer) {}

  private final Surroundings around;
  private final View view;
  private final Table table;
  private final Runnable onCommitted;
  private final SequencedMap<Long, Waiting> queue = new LinkedHashMap<>();
  private final List<Owed> owed = new ArrayList<>();

  /** The part of the table that each node is to get next. */
  private final Map<NodeKey, Integer> installing = new HashMap<>();

  private final Set<NodeKey> awaited = new HashSet<>();
  private List<Install> parts = List.of();
  private @Nullable Append open;
  private long round;

  /** Whether the nodes have yet to hear that all have what they were last sent. */
  private boolean owesNotice = true;

  Sequencer(Surroundings around, View view, Table table, Runnable onCommitted) {
    this.around = around;
    this.view = view;
    this.table = table;
    this.onCommitted = onCommitted;
  }

  void start() {
    followers().forEach(it -> installing.put(it, 0));
    parts = installing.isEmpty() ? List.of() : table.toParts(view.number());
    resend();
    advance();
  }

  void resend() {
    installing.forEach((node, part) -> around.send(node, parts.get(part)));
    Append present = open;
    if (present != null) {
      awaited.forEach(it -> around.send(it, present));
    }
  }

  void onSubmit(NodeKey from, Request request) {
    queue.put(request.id(), new Waiting(from, request));
    advance();
  }

  void onInstalled(NodeKey from, int part) {
    if (installing.remove(from, part) && part + 1 < parts.size()) {
      installing.put(from, part + 1);
      around.send(from, parts.get(part + 1));
    }
    advance();
  }

  void onAppended(NodeKey from, long acknowledged) {
    if (acknowledged == round) {
      awaited.remove(from);
      advance();
    }
  }

  private void advance() {
    while (installing.isEmpty() && awaited.isEmpty()) {
      parts = List.of();
      open = null;
      owed.forEach(it -> around.send(it.origin, new Answered(it.answer)));
      owed.clear();
      onCommitted.run();
      if (queue.isEmpty() && !owesNotice) {
        return;
      }
      startRound();
    }
  }

  private void startRound() {
    List<Request> writes = new ArrayList<>();
    for (int bytes = 0; !queue.isEmpty() && bytes < Table.PAGE_BYTES; ) {
      Waiting next = requireNonNull(queue.pollFirstEntry()).getValue();
      owed.add(new Owed(next.origin, table.apply(next.request)));
      if (!(next.request.command() instanceof Command.Read)) {
        writes.add(next.request);
        bytes +=
            next.request.command() instanceof Command.Put(Entry entry)
                ? entry.weight()
                : Table.PAGE_BYTES / 8;
      }
    }
    owesNotice = !writes.isEmpty();
    open = new Append(view.number(), ++round, writes);
    awaited.addAll(followers());
    resend();
  }

  private List<NodeKey> followers() {
    return view.nodes().subList(1, view.seats().size());
  }
}
