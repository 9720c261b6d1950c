package dev.remora.it;

import static java.util.Objects.requireNonNull;

import dev.remora.Rdma;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaRegion;
import dev.remora.Results;
import dev.remora.internal.transport.Bytes;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.pekko.actor.AddressFromURIString;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.cluster.typed.Join;

/** A node in a JVM of its own that makes regions on request. It ends when its input does. */
final class OwnerProcess implements AutoCloseable {
  sealed interface Command extends Nodes.Message {}

  /** Asks for a region, filled from the seed unless that is zero. */
  record Make(long size, long seed, boolean allocated, ActorRef<RdmaBuffer> replyTo)
      implements Command {}

  /** Asks whether a region, as its own process sees it, holds the seed's bytes. */
  record Holds(RdmaBuffer buffer, long seed, ActorRef<Boolean> replyTo) implements Command {}

  private final Process process;
  private final ActorRef<Command> owner;
  private final Nodes.Member caller;

  /** Starts the process, and has it join {@code caller}. */
  OwnerProcess(Nodes.Member caller, String transport, Jvm jvm) throws IOException {
    this.caller = caller;
    process = jvm.start(OwnerProcess.class, transport, caller.address().toString());
    String path =
        requireNonNull(process.inputReader(StandardCharsets.UTF_8).readLine(), "the child's actor");
    owner = ActorRefResolver.get(caller.kit().system()).resolveActorRef(path);
  }

  RdmaBuffer make(long size, long seed, boolean allocated) {
    TestProbe<RdmaBuffer> probe = caller.kit().createTestProbe();
    owner.tell(new Make(size, seed, allocated, probe.ref()));
    return probe.receiveMessage(Results.PATIENCE);
  }

  boolean holds(RdmaBuffer buffer, long seed) {
    TestProbe<Boolean> probe = caller.kit().createTestProbe();
    owner.tell(new Holds(buffer, seed, probe.ref()));
    return probe.receiveMessage(Results.PATIENCE);
  }

  Duration cpuTime() {
    return process.info().totalCpuDuration().orElseThrow();
  }

  void freeze() {
    Jvm.freeze(process);
  }

  void resume() {
    Jvm.resume(process);
  }

  @Override
  public void close() {
    Results.get(process.destroyForcibly().onExit());
  }

  public static void main(String[] args) throws IOException {
    Jvm.haltOnUncaught();
    var system =
        ActorSystem.create(
            Behaviors.setup(OwnerProcess::serve), Nodes.SYSTEM, Nodes.config(args[0], ""));
    Cluster.get(system).manager().tell(Join.create(AddressFromURIString.parse(args[1])));
    System.out.println(ActorRefResolver.get(system).toSerializationFormat(system));
    System.in.readAllBytes();
    Runtime.getRuntime().halt(0);
  }

  private static Behavior<Command> serve(ActorContext<Command> context) {

    Map<RdmaBuffer, MemorySegment> regions = new HashMap<>();
    return Behaviors.receiveMessage(
        command -> {
          switch (command) {
            case Make(long size, long seed, boolean allocated, var replyTo) -> {
              Rdma rdma = Rdma.get(context.getSystem());
              RdmaRegion region =
                  Results.get(
                      allocated
                          ? rdma.allocate(size)
                          : rdma.register(Arena.global().allocate(size)));
              if (seed != 0) {
                Bytes.fill(region.segment(), seed);
              }
              regions.put(region.buffer(), region.segment());
              replyTo.tell(region.buffer());
            }
            case Holds(RdmaBuffer buffer, long seed, var replyTo) -> {
              try (Arena arena = Arena.ofConfined()) {
                MemorySegment expected = Bytes.fill(arena.allocate(buffer.size()), seed);
                replyTo.tell(regions.get(buffer).mismatch(expected) == -1);
              }
            }
          }
          return Behaviors.same();
        });
  }
}
