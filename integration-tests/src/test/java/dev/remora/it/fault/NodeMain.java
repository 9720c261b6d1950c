package dev.remora.it.fault;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedStage;

import dev.remora.Rdma;
import dev.remora.RdmaException;
import dev.remora.RdmaManager;
import dev.remora.RdmaMetricsSetup;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.it.Jvm;
import dev.remora.it.Nodes;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.pekko.actor.AddressFromURIString;
import org.apache.pekko.actor.BootstrapSetup;
import org.apache.pekko.actor.setup.ActorSystemSetup;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.cluster.typed.Join;

/**
 * A node of the fault test. It reads lines of {@code id verb arguments}, answers each with an at
 * sign, the id and some words, and ends when its input does.
 */
final class NodeMain {
  private static final PrintStream ANSWERS = System.out;

  /** The ids of the requests whose answers list their parts. */
  private static final Set<Long> BROADCASTS = ConcurrentHashMap.newKeySet();

  private final ActorSystem<RdmaResult> system;
  private final Rdma rdma;
  private final NodeMemory memory;
  private final NodeDesk desk;
  private final NodeCopies copies;

  private NodeMain(ActorSystem<RdmaResult> system, MeterRegistry meters) {
    this.system = system;
    rdma = Rdma.get(system);
    memory = new NodeMemory(rdma);
    desk = new NodeDesk(system);
    copies = new NodeCopies(rdma, meters);
  }

  /** The arguments are the transport, the port, the {@link PlantedBug} and the log file. */
  public static void main(String[] args) throws IOException {
    var log = new PrintStream(new FileOutputStream(args[3], true), true, UTF_8);
    System.setOut(log);
    System.setErr(log);
    System.setProperty("org.slf4j.simpleLogger.showDateTime", "true");
    System.setProperty("org.slf4j.simpleLogger.dateTimeFormat", "HH:mm:ss.SSS");
    // So that the log says why, if the node shuts down.
    System.setProperty("org.slf4j.simpleLogger.log.org.apache.pekko.cluster", "info");
    System.setProperty(
        "org.slf4j.simpleLogger.log.org.apache.pekko.actor.CoordinatedShutdown", "info");
    Jvm.haltOnUncaught();
    String settings =
        "include \"%s\"\npekko.remote.artery.canonical.port = %s"
            .formatted(Pace.IS_EMULATED ? "fault-guest.conf" : "fault-node.conf", args[1]);
    MeterRegistry meters = new SimpleMeterRegistry();
    var setup =
        ActorSystemSetup.create(
            BootstrapSetup.create(Nodes.config(args[0], settings)),
            RdmaMetricsSetup.create(meters),
            PlantedBug.valueOf(args[2]).interceptors());
    Behavior<RdmaResult> results =
        Behaviors.receiveMessage(
            result -> {
              answer(result.tag(), result);
              return Behaviors.same();
            });
    NodeMain node = new NodeMain(ActorSystem.create(results, "fault", setup), meters);
    var _ = node.system.getWhenTerminated().thenRun(() -> Runtime.getRuntime().halt(2));
    new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(node::serve);
    Runtime.getRuntime().halt(0);
  }

  private void serve(String line) {
    Words words = new Words(line);
    long id = words.number();
    String verb = words.next();
    if (verb.equals("run")) {
      run(id, words);
    } else {
      perform(verb, words)
          .whenComplete(
              (value, thrown) -> answer(id, thrown == null ? "ok " + value : "error " + thrown));
    }
  }

  private CompletionStage<?> perform(String verb, Words words) {
    return switch (verb) {
      case "address" -> completedStage(system.address());
      case "join" -> {
        Cluster.get(system).manager().tell(Join.create(AddressFromURIString.parse(words.next())));
        yield completedStage("");
      }
      case "desk" -> completedStage(desk.handles());
      case "arrivals" -> completedStage(desk.takeArrivals());
      case "members" -> completedStage(members());
      case "disconnect" -> rdma.disconnect(AddressFromURIString.parse(words.next()));
      case "release-handed" -> rdma.release(words.buffer());
      case "publish", "fetch", "fetch-into", "withdraw", "release-copies", "served", "kept" ->
          copies.perform(verb, words);
      default -> memory.perform(verb, words);
    };
  }

  private String members() {
    return StreamSupport.stream(Cluster.get(system).state().getMembers().spliterator(), false)
        .map(member -> member.status() + ":" + member.uniqueAddress().longUid())
        .collect(Collectors.joining(","));
  }

  /** Half go as messages, because a future would hide a second result. */
  private void run(long id, Words words) {
    RdmaOp bare =
        switch (words.next()) {
          case "ADD" -> RdmaOp.fetchAdd(words.buffer(), 1);
          case "BROADCAST" -> {
            BROADCASTS.add(id);
            yield RdmaOp.broadcast(
                words.buffer(),
                LongStream.range(0, words.number()).mapToObj(_ -> words.buffer()).toList());
          }
          case "MESSAGE" -> desk.message(words);
          default ->
              Shape.valueOf(words.next())
                  .of(Operation.Kind.valueOf(words.next()), words.buffer(), words.buffer());
        };
    RdmaOp op = bare.withTag(id).withTimeout(Duration.ofNanos(words.number()));
    if (words.flag()) {
      rdma.manager().tell(RdmaManager.run(op, system));
    } else {
      rdma.run(op)
          .whenComplete(
              (completed, thrown) ->
                  answer(id, thrown == null ? completed : RdmaException.from(thrown).failure()));
    }
  }

  static String describe(RdmaResult result) {
    return switch (result) {
      case RdmaResult.Completed it ->
          "COMPLETED " + it.transport() + " " + it.bytes() + " " + it.previous();
      case RdmaResult.Failed it -> it.outcome() + " " + it.reason() + " " + it.message();
    };
  }

  private static void answer(long id, RdmaResult result) {
    List<RdmaResult> parts = BROADCASTS.remove(id) ? result.parts() : List.of();
    answer(
        id,
        Stream.concat(Stream.of(result), parts.stream())
            .map(NodeMain::describe)
            .collect(Collectors.joining(Words.SEPARATOR)));
  }

  private static void answer(long id, String words) {
    ANSWERS.println("@ " + id + " " + words.replace('\n', ' '));
  }
}
