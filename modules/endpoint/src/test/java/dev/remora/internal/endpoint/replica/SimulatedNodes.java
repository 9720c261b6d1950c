package dev.remora.internal.endpoint.replica;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Replicas on a seeded network that loses, delays and repeats messages. Their clocks show different
 * times, and drift.
 */
final class SimulatedNodes {
  static final Duration PATIENCE = Duration.ofSeconds(3);

  private record Event(long nanos, long order, Runnable action) {}

  final Random random;
  final List<Node> nodes = new ArrayList<>();

  /** Each is a sender and a receiver between which nothing passes. */
  final Set<List<NodeKey>> cuts = new HashSet<>();

  double loss;

  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::nanos).thenComparingLong(Event::order));
  private long now;
  private long order;

  /** Returns when all serve. */
  SimulatedNodes(int count, long seed) {
    random = new Random(seed);
    IntStream.range(0, count).forEach(_ -> start());
    assertThat(runUntil(this::isOne)).isTrue();
    runFor(Duration.ofSeconds(1));
  }

  Node start() {
    var node = new Node(new NodeKey("node" + nodes.size(), random.nextLong()));
    nodes.add(node);
    node.tick();
    return node;
  }

  long now() {
    return now;
  }

  List<Node> living() {
    return nodes.stream().filter(it -> !it.dead).toList();
  }

  /** Whether all living nodes serve, in one view. */
  boolean isOne() {
    return living().stream()
        .allMatch(it -> it.replica.isServing() && it.replica.viewNodes().size() == living().size());
  }

  void cut(Collection<Node> some, Collection<Node> others) {
    some.forEach(
        one ->
            others.forEach(
                other -> {
                  cuts.add(List.of(one.key, other.key));
                  cuts.add(List.of(other.key, one.key));
                }));
  }

  void after(long nanos, Runnable action) {
    events.add(new Event(now + nanos, order++, action));
  }

  /** Returns false if that does not come true within a simulated minute. */
  boolean runUntil(BooleanSupplier condition) {
    return run(Duration.ofMinutes(1), condition);
  }

  void runFor(Duration time) {
    run(time, () -> false);
  }

  private boolean run(Duration most, BooleanSupplier condition) {
    long end = now + most.toNanos();
    while (!condition.getAsBoolean()) {
      if (events.isEmpty() || events.peek().nanos > end) {
        now = end;
        return false;
      }
      Event next = events.remove();
      now = next.nanos;
      next.action.run();
    }
    return true;
  }

  final class Node implements Surroundings {
    final NodeKey key;
    final Replica replica = new Replica(this, PATIENCE, Duration.ofSeconds(10));
    boolean dead;

    private final long offset = random.nextLong();
    private final double rate = random.nextDouble(0.95, 1.05);

    /** What has come while it was frozen; null while it runs. */
    private List<Runnable> backlog;

    Node(NodeKey key) {
      this.key = key;
    }

    void freeze() {
      backlog = backlog == null ? new ArrayList<>() : backlog;
    }

    void thaw() {
      List<Runnable> waiting = backlog == null ? List.of() : backlog;
      backlog = null;
      waiting.forEach(this::run);
    }

    /** Null if no answer has come in time. */
    Answer call(Command command) {
      var reply = new CompletableFuture<Answer>();
      submit(command, reply::complete);
      runUntil(reply::isDone);
      return reply.getNow(null);
    }

    /** {@code onEnd} is called once: with the answer, or with null if that is late. */
    void submit(Command command, Consumer<Answer> onEnd) {
      var ended = new CompletableFuture<Answer>();
      var _ = ended.thenAccept(onEnd);
      run(
          () ->
              replica.submit(
                  random.nextLong(),
                  command,
                  new Replica.Reply() {
                    @Override
                    public void onAnswer(Answer answer) {
                      ended.complete(answer);
                    }

                    @Override
                    public void onLate(boolean mayApply) {
                      ended.complete(null);
                    }
                  }));
    }

    private void run(Runnable action) {
      if (backlog != null) {
        backlog.add(action);
      } else if (!dead) {
        action.run();
      }
    }

    private void tick() {
      after(
          (long) (Replica.TICK.toNanos() / rate),
          () ->
              run(
                  () -> {
                    replica.tick();
                    noticeDeaths();
                    tick();
                  }));
    }

    private void noticeDeaths() {
      replica.watched().stream()
          .filter(it -> nodeOf(it).dead && !replica.isDead(it) && !cuts.contains(List.of(it, key)))
          .forEach(it -> after(delay(), () -> run(() -> replica.onDead(it))));
    }

    private Node nodeOf(NodeKey other) {
      return nodes.stream().filter(it -> it.key.equals(other)).findFirst().orElseThrow();
    }

    private long delay() {
      return random.nextLong(loss > 0 && random.nextInt(50) == 0 ? 2_000_000_000 : 2_000_000);
    }

    @Override
    public NodeKey self() {
      return key;
    }

    @Override
    public long nanoTime() {
      return offset + (long) (now * rate);
    }

    @Override
    public long randomLong() {
      return random.nextLong();
    }

    @Override
    public void send(NodeKey to, PeerMessage message) {
      Node receiver = nodeOf(to);
      if (receiver.equals(this)) {
        after(0, () -> run(() -> replica.onMessage(key, message)));
      } else if (!cuts.contains(List.of(key, to))) {
        for (int copies = random.nextDouble() >= loss ? 1 : 2 * random.nextInt(2);
            copies > 0;
            copies--) {
          after(delay(), () -> receiver.run(() -> receiver.replica.onMessage(key, message)));
        }
      }
    }

    @Override
    public Set<NodeKey> members() {
      return nodes.stream()
          .map(it -> it.key)
          .filter(it -> !it.equals(key))
          .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    @Override
    public boolean isOldest() {
      return nodes.getFirst().equals(this);
    }

    @Override
    public void onExpelled() {
      throw new AssertionError(key + " lives, and has been expelled");
    }

    @Override
    public void onCommitted(Table table) {}
  }
}
