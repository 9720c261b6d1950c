package dev.remora.internal.endpoint.client;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.endpoint.EndpointSettings;
import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol.BeginGet;
import dev.remora.internal.endpoint.replica.Entry;
import dev.remora.internal.endpoint.replica.Holder;
import java.lang.foreign.MemorySegment;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The client's side of a get. When a node fails, it goes on with another that has the same value.
 */
final class Download implements Pump {
  private final Client client;
  private final Catalog catalog;
  private final Set<Holder> tried = new HashSet<>();

  private Entry entry;
  private Window window;
  private @Nullable Problem lastFailure;
  private long done;

  Download(Client client, Catalog catalog, String name) {
    this.client = client;
    this.catalog = catalog;
    entry = catalog.require(name);
    window = open(true);
  }

  @Override
  public long size() {
    return entry.size();
  }

  @Override
  public List<String> nodes() {
    return List.of(window.visit.node());
  }

  @Override
  public String transport() {
    return window.transport();
  }

  @Override
  public void run(Pieces file, LongConsumer progress) {
    long offset = 0;
    do {
      while (!window.isFull() && (offset < size() || window.isEmpty())) {
        long length = window.next(size() - offset).byteSize();
        window.start(offset, length);
        offset += length;
      }
      MemorySegment piece;
      try {
        piece = window.finish();
      } catch (Problem problem) {
        onFailure(window.visit.node(), problem);
        // A node that is only frozen may still write to the old window.
        window.close();
        window = open(false);
        offset = done;
        continue;
      }
      done += file.next(piece);
      progress.accept(done);
    } while (done < size() || window.transport().isEmpty());
  }

  @Override
  public void close() {
    window.close();
  }

  /** Until the get has begun, it may take a newer value of the name. */
  private Window open(boolean takesNewer) {
    while (true) {
      List<Holder> left = untried();
      if (left.isEmpty()) {
        lookAgain(takesNewer);
        continue;
      }
      Holder holder = left.getFirst();
      String node = holder.node().address();
      tried.add(holder);
      EndpointSettings settings = client.caller().settings();
      boolean hurries = left.size() > 1 || catalog.isSilent(node);
      Visit visit;
      try {
        visit =
            client.visit(
                node,
                replyTo -> new BeginGet(entry.name(), holder.copy(), done, replyTo),
                hurries ? settings.answerTimeout() : settings.silenceTimeout());
      } catch (Problem problem) {
        onFailure(node, problem);
        continue;
      }
      return new Window(client, visit, size());
    }
  }

  /** The node that the client has found comes first, and silent ones last. */
  private List<Holder> untried() {
    return entry.holders().stream()
        .filter(it -> !tried.contains(it))
        .sorted(
            Comparator.<Holder, Boolean>comparing(it -> catalog.isSilent(it.node().address()))
                .thenComparing(it -> !it.node().address().equals(client.node())))
        .toList();
  }

  /** The value may have been handed over, copied again or replaced meanwhile. */
  private void lookAgain(boolean takesNewer) {
    Problem failure = requireNonNull(lastFailure);
    Optional<Entry> now = catalog.findAgain(entry.name());
    if (now.isEmpty() && takesNewer) {
      throw Catalog.unknown(entry.name());
    }
    if (now.isEmpty() || (!takesNewer && now.get().value() != entry.value())) {
      throw new Problem(
          failure.kind(), failure.getMessage() + ", and no other node has that value any more");
    }
    entry = now.get();
    if (untried().isEmpty()) {
      throw new Problem(
          failure.kind(), failure.getMessage() + ", and no other copy can be reached");
    }
  }

  private void onFailure(String node, Problem problem) {
    if (problem.kind() == Problem.Kind.MISMATCH) {
      throw problem;
    }
    if (problem.kind() == Problem.Kind.NO_NODE) {
      catalog.onSilent(node);
    }
    // Only the table can say that a name is unknown.
    lastFailure =
        problem.kind() == Problem.Kind.UNKNOWN_NAME
            ? new Problem(Problem.Kind.NO_NODE, "the copy on " + node + " is gone")
            : problem;
  }
}
