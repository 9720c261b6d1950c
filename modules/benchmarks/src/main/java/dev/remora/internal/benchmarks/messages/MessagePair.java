package dev.remora.internal.benchmarks.messages;

import dev.remora.internal.benchmarks.app.Traffic;
import dev.remora.internal.benchmarks.drive.Round;
import dev.remora.internal.benchmarks.pair.Operation;
import dev.remora.internal.benchmarks.pair.RunFailure;
import dev.remora.internal.benchmarks.pair.Waiter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One contestant's cluster of two JVMs. Its methods block, and throw {@link RunFailure}. The JVMs
 * die with the thread that made the pair.
 */
public final class MessagePair implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(5);
  private static final Duration OPENING_ROUND = Duration.ofMillis(50);
  private static final int MOST_OPENING_ROUNDS = 200;

  /**
   * A round follows one that is shorter by this factor, and that wakes threads and fills caches.
   */
  private static final int LEAD_IN_DIVISOR = 10;

  private final Contestant contestant;
  private final Traffic traffic;
  private final CompletableFuture<RunFailure> lost = new CompletableFuture<>();
  private final Waiter waiter = new Waiter(lost);
  private final List<NodeProcess> nodes = new ArrayList<>();
  private @Nullable AeronFolder folder;
  private String transport = "artery";

  private MessagePair(Contestant contestant, Traffic traffic) {
    this.contestant = contestant;
    this.traffic = traffic;
  }

  /** Returns when messages have gone both ways, and for Remora over lanes of that transport. */
  public static MessagePair start(Contestant contestant, Traffic traffic, String transport) {
    if (!Linux.isThisSystem()) {
      throw new RunFailure(traffic.operation() + " runs only on Linux");
    }
    var pair = new MessagePair(contestant, traffic);
    try {
      pair.launch(transport);
      pair.connect();
      return pair;
    } catch (RuntimeException | Error e) {
      pair.close();
      throw e;
    }
  }

  /** The transport of Remora's lanes, as the meters name it. */
  public String transport() {
    return transport;
  }

  /** Runs a checked round, and tells {@code heapBytes} what the first node allocated in it. */
  public Round run(Duration time, LongConsumer heapBytes) {
    long seed = ThreadLocalRandom.current().nextLong();
    round(seed, time.dividedBy(LEAD_IN_DIVISOR));
    Counters before = counters();
    Answer.Ran ran = round(seed, time);
    counters().checkWay(contestant, before, ran);
    heapBytes.accept(ran.heapBytes());
    long operations = ran.sent() + (traffic.operation() == Operation.BUSY ? ran.replies() : 0);
    return new Round(operations, ran.nanos(), ran.histogram());
  }

  /** How long the JIT compilers of both JVMs have worked. */
  public Duration compilerTime() {
    return Duration.ofMillis(counters().compilerMillis());
  }

  /** The CPU time of both JVMs. Reading it does not wake them. */
  public long cpuNanos() {
    return nodes.stream().mapToLong(node -> Linux.cpuNanos(node.process().pid())).sum();
  }

  /** Stops all threads of both JVMs, so that polling takes nothing from another pair's round. */
  public void suspend() {
    nodes.forEach(node -> node.process().ifAlive(Linux::suspend));
  }

  public void resume() {
    nodes.forEach(node -> node.process().ifAlive(Linux::resume));
  }

  /** Lets that time pass, unless a node fails. */
  public void rest(Duration time) {
    waiter.await(
        new CompletableFuture<Boolean>()
            .completeOnTimeout(true, time.toNanos(), TimeUnit.NANOSECONDS));
  }

  @Override
  public void close() {
    // What one node says about losing the other is no news.
    nodes.forEach(node -> node.process().dismiss());
    nodes.forEach(NodeProcess::close);
    if (folder != null) {
      folder.close();
    }
  }

  private void launch(String wanted) {
    folder = contestant == Contestant.ARTERY_AERON ? new AeronFolder() : null;
    for (String name : List.of("first", "second")) {
      List<String> flags = new ArrayList<>(contestant.jvmFlags(traffic));
      flags.add(folder == null ? "-Dremora.transport=" + wanted : folder.flagFor(name));
      nodes.add(new NodeProcess(contestant, traffic, flags, lost));
    }
  }

  private void connect() {
    Counters started = counters();
    ask(nodes.getLast(), "receive");
    nodes.forEach(node -> ask(node, "join " + started.first().address()));
    ask(nodes.getFirst(), "send " + started.second().address());
    // The first messages go over Artery, while the lanes open.
    for (int i = 1; ; i++) {
      Counters before = counters();
      Answer.Ran ran = round(i, OPENING_ROUND);
      Counters after = counters();
      Optional<String> lane = after.laneSince(before, ran);
      if (contestant != Contestant.REMORA || lane.isPresent() || i == MOST_OPENING_ROUNDS) {
        after.checkWay(contestant, before, ran);
        transport = lane.orElse(transport);
        return;
      }
    }
  }

  private Answer.Ran round(long seed, Duration time) {
    return (Answer.Ran) await(nodes.getFirst().ask("round " + seed + " " + time), time);
  }

  private Counters counters() {
    return new Counters(ask(nodes.getFirst(), "status"), ask(nodes.getLast(), "status"));
  }

  private Answer.Status ask(NodeProcess node, String command) {
    return (Answer.Status) await(node.ask(command), Duration.ZERO);
  }

  private Answer await(CompletableFuture<Answer> answer, Duration expected) {
    waiter.await(answer, PATIENCE.plus(expected), contestant + ": a node did not answer");
    return answer.join();
  }
}
