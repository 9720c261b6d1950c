package dev.remora.internal.endpoint.replica;

import dev.remora.internal.endpoint.replica.PeerMessage.Install;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.SequencedSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The names, and the answers to the latest writes. Every replica applies the same writes in the
 * same order.
 */
public final class Table {
  /** A part of the table must fit a frame of remoting. */
  static final int PAGE_BYTES = 100_000;

  private static final int REMEMBERED = 4096;
  private static final int REMEMBERED_EXPELLED = 256;

  private final NavigableMap<String, Entry> entries = new TreeMap<>();
  private final SequencedMap<Long, Answer> answers = new LinkedHashMap<>();
  private final Map<NodeKey, Integer> valuesByNode = new HashMap<>();
  private final SequencedSet<NodeKey> expelled = new LinkedHashSet<>();

  /** The names that have changed since {@link #takeChanged}; null if any may have. */
  private @Nullable Set<String> changed;

  private long writes;

  public long writes() {
    return writes;
  }

  public Optional<Entry> find(String name) {
    return Optional.ofNullable(entries.get(name));
  }

  /** The nodes that hold any value. */
  public Set<NodeKey> holders() {
    return valuesByNode.keySet();
  }

  Set<NodeKey> expelled() {
    return expelled;
  }

  /** The names that have changed since the last call, or empty if any may have. */
  public Optional<Set<String>> takeChanged() {
    Optional<Set<String>> names = Optional.ofNullable(changed);
    changed = new HashSet<>();
    return names;
  }

  Answer apply(Request request) {
    Answer earlier = answers.get(request.id());
    if (request.command() instanceof Command.Read read) {
      return read(request.id(), read);
    } else if (earlier != null) {
      return earlier;
    } else if (writes - request.floor() >= REMEMBERED) {
      return new Answer(request.id(), writes, Answer.Outcome.FORGOTTEN, List.of(), false);
    }
    Command command = addsExpelled(request.command()) ? new Command.Cancel() : request.command();
    List<Entry> result = write(command);
    var answer =
        new Answer(
            request.id(),
            ++writes,
            command instanceof Command.Cancel ? Answer.Outcome.CANCELLED : Answer.Outcome.DONE,
            result,
            false);
    remember(answer);
    return answer;
  }

  List<Install> toParts(long view) {
    List<Install> parts = new ArrayList<>();
    pagesOf(entries.values(), Entry::weight)
        .forEach(
            it ->
                parts.add(
                    new Install(view, parts.size(), false, writes, it, List.of(), List.of())));
    pagesOf(answers.values(), it -> 100 + it.entries().stream().mapToInt(Entry::weight).sum())
        .forEach(
            it ->
                parts.add(
                    new Install(view, parts.size(), false, writes, List.of(), it, List.of())));
    Install last = parts.removeLast();
    parts.add(
        new Install(
            view,
            last.part(),
            true,
            writes,
            last.entries(),
            last.answers(),
            List.copyOf(expelled)));
    return parts;
  }

  void add(Install part) {
    writes = part.writes();
    part.entries().forEach(it -> set(it.name(), it));
    part.answers().forEach(this::remember);
    expelled.addAll(part.expelled());
  }

  private boolean addsExpelled(Command command) {
    List<Holder> added =
        switch (command) {
          case Command.Put(Entry entry) -> entry.holders();
          case Command.Move move -> move.add();
          default -> List.of();
        };
    return added.stream().map(Holder::node).anyMatch(expelled::contains);
  }

  private Answer read(long id, Command.Read read) {
    return switch (read) {
      case Command.Find(String name) ->
          new Answer(id, writes, Answer.Outcome.DONE, find(name).stream().toList(), false);
      case Command.Page(String after) -> {
        List<Entry> page = new ArrayList<>();
        Iterator<Entry> rest = entries.tailMap(after, false).values().iterator();
        for (int bytes = 0;
            rest.hasNext() && bytes < PAGE_BYTES;
            bytes += page.getLast().weight()) {
          page.add(rest.next());
        }
        yield new Answer(id, writes, Answer.Outcome.DONE, page, rest.hasNext());
      }
    };
  }

  private List<Entry> write(Command command) {
    switch (command) {
      case Command.Put(Entry entry) -> set(entry.name(), entry);
      case Command.Remove(String name) -> {
        return Optional.ofNullable(set(name, null)).stream().toList();
      }
      case Command.Move move ->
          find(move.name())
              .filter(it -> it.value() == move.value())
              .ifPresent(it -> move(it, move));
      case Command.Forget(NodeKey node) ->
          entries.values().stream()
              .filter(it -> it.holders().stream().anyMatch(holder -> holder.node().equals(node)))
              .toList()
              .forEach(
                  it -> {
                    List<Holder> left =
                        it.holders().stream()
                            .filter(holder -> !holder.node().equals(node))
                            .toList();
                    set(it.name(), left.isEmpty() ? null : it.withHolders(left));
                  });
      case Command.Expel(NodeKey node) -> {
        if (!holders().contains(node)
            && expelled.add(node)
            && expelled.size() > REMEMBERED_EXPELLED) {
          expelled.removeFirst();
        }
      }
      case Command.Cancel _, Command.Read _ -> {}
    }
    return List.of();
  }

  /** A node holds a value once, and the last holder is never dropped. */
  private void move(Entry entry, Command.Move move) {
    Map<NodeKey, Holder> holders = new LinkedHashMap<>();
    Stream.concat(entry.holders().stream(), move.add().stream())
        .forEach(it -> holders.putIfAbsent(it.node(), it));
    move.drop().forEach(holders::remove);
    if (!holders.isEmpty()) {
      set(entry.name(), entry.withHolders(List.copyOf(holders.values())));
    }
  }

  private @Nullable Entry set(String name, @Nullable Entry entry) {
    Entry old = entry == null ? entries.remove(name) : entries.put(name, entry);
    count(old, -1);
    count(entry, 1);
    if (changed != null) {
      changed.add(name);
    }
    return old;
  }

  private void count(@Nullable Entry entry, int change) {
    if (entry != null) {
      entry
          .holders()
          .forEach(
              it ->
                  valuesByNode.merge(
                      it.node(), change, (one, other) -> one + other == 0 ? null : one + other));
    }
  }

  private void remember(Answer answer) {
    answers.put(answer.id(), answer);
    if (answers.size() > REMEMBERED) {
      answers.pollFirstEntry();
    }
  }

  /** At least one page. */
  private static <T> List<List<T>> pagesOf(Collection<T> items, ToIntFunction<T> weight) {
    List<List<T>> pages = new ArrayList<>(List.of(new ArrayList<>()));
    int bytes = 0;
    for (T item : items) {
      if (bytes >= PAGE_BYTES) {
        pages.add(new ArrayList<>());
        bytes = 0;
      }
      pages.getLast().add(item);
      bytes += weight.applyAsInt(item);
    }
    return pages;
  }
}
