package dev.remora.internal.benchmarks.messages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.management.ThreadMXBean;
import dev.remora.internal.benchmarks.app.Application;
import dev.remora.internal.benchmarks.app.Tally;
import dev.remora.internal.benchmarks.app.Traffic;
import dev.remora.internal.benchmarks.pair.Operation;
import dev.remora.internal.benchmarks.pair.RunFailure;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.AddressFromURIString;
import org.apache.pekko.actor.Dropped;
import org.apache.pekko.actor.Props;
import org.apache.pekko.actor.UntypedAbstractActor;
import org.apache.pekko.cluster.Cluster;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The program of a node. Its arguments are the contestant and the traffic. It answers each line of
 * its input with one {@link Answer}, and exits when that input ends.
 */
final class MessageNode {
  private final SimpleMeterRegistry registry = new SimpleMeterRegistry();
  private final Traffic traffic;
  private final ActorSystem system;
  private @Nullable Application application;

  private MessageNode(Contestant contestant, Traffic traffic) {
    this.traffic = traffic;
    Metrics.addRegistry(registry);
    // SLF4J warns if several threads ask for the first logger at once.
    LoggerFactory.getILoggerFactory();
    system = ActorSystem.create("remora", contestant.config(traffic));
    system
        .eventStream()
        .subscribe(system.actorOf(Props.create(DropAlarm.class, DropAlarm::new)), Dropped.class);
  }

  static void main(String[] args) {
    try (var input = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
      Linux.dieWithParent();
      var traffic =
          new Traffic(
              Operation.valueOf(args[1]), Integer.parseInt(args[2]), Integer.parseInt(args[3]));
      var node = new MessageNode(Contestant.valueOf(args[0]), traffic);
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        System.out.println(node.answer(line.split(" ", -1)).toLine());
      }
    } catch (Throwable thrown) {
      System.out.println(Answer.failure(thrown).toLine());
    }
    Runtime.getRuntime().halt(1);
  }

  private Answer answer(String[] words) {
    switch (words[0]) {
      case "receive" -> Application.startReceivers(system, traffic);
      case "join" -> join(words[1]);
      case "send" ->
          application = new Application(system, traffic, AddressFromURIString.parse(words[1]));
      case "round" -> {
        return round(Long.parseLong(words[1]), Duration.parse(words[2]));
      }
      case "status" -> {}
      default -> throw new RunFailure("unknown command " + words[0]);
    }
    return status();
  }

  private void join(String seed) {
    Cluster cluster = Cluster.get(system);
    var up = new CompletableFuture<Boolean>();
    cluster.registerOnMemberUp((Runnable) () -> up.complete(true));
    cluster.join(AddressFromURIString.parse(seed));
    up.join();
  }

  private Answer round(long seed, Duration time) {
    ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
    long before = threads.getTotalThreadAllocatedBytes();
    Tally tally = requireNonNull(application).run(seed, time);
    return Answer.Ran.of(tally, threads.getTotalThreadAllocatedBytes() - before);
  }

  private Answer status() {
    Map<String, Long> sent = new TreeMap<>();
    for (FunctionCounter counter : registry.find("remora.remoting.messages").functionCounters()) {
      sent.put(requireNonNull(counter.getId().getTag("transport")), (long) counter.count());
    }
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    return new Answer.Status(
        Cluster.get(system).selfAddress().toString(),
        compiler == null ? 0 : compiler.getTotalCompilationTime(),
        sent);
  }

  /** A round that has lost a message would never end. */
  private static final class DropAlarm extends UntypedAbstractActor {
    @Override
    public void onReceive(Object event) {
      if (event instanceof Dropped dropped && dropped.message() instanceof byte[]) {
        var failure = new RunFailure("a message was dropped: " + dropped.reason());
        System.out.println(Answer.failure(failure).toLine());
      }
    }
  }
}
