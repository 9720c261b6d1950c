package dev.remora.examples;

import static dev.remora.examples.Nodes.orThrow;

import dev.remora.Rdma;
import dev.remora.RdmaPublication;
import dev.remora.RdmaRegion;
import dev.remora.RegionOptions;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.ddata.Key;
import org.apache.pekko.cluster.ddata.LWWRegister;
import org.apache.pekko.cluster.ddata.LWWRegisterKey;
import org.apache.pekko.cluster.ddata.typed.javadsl.DistributedData;
import org.apache.pekko.cluster.ddata.typed.javadsl.Replicator;
import org.jspecify.annotations.Nullable;

/** Publishes versions of a weights file, and keeps the newest one's handle in Distributed Data. */
final class WeightsPublisher {
  static final Key<LWWRegister<Version>> NEWEST = LWWRegisterKey.create("weights");

  private WeightsPublisher() {}

  record Version(String name, RdmaPublication publication) implements CborSerializable {}

  sealed interface Command {}

  /** Send the next one when this version is out. Leave the file unchanged. */
  record Publish(Path file) implements Command {}

  private record Published(Version version, RdmaRegion source) implements Command {}

  static Behavior<Command> create() {
    return serving(null);
  }

  private static Behavior<Command> serving(@Nullable Published old) {
    return Behaviors.receive(
        (context, command) -> {
          Rdma rdma = Rdma.get(context.getSystem());
          return switch (command) {
            case Publish(Path file) -> {
              String name = file.getFileName().toString();
              context.pipeToSelf(
                  rdma.register(map(file), RegionOptions.defaults().withOwner(context.getSelf()))
                      .thenCompose(
                          source ->
                              rdma.publish(source.buffer())
                                  .thenApply(it -> new Published(new Version(name, it), source))),
                  (published, failure) -> orThrow(published, failure));
              yield Behaviors.same();
            }
            case Published next -> {
              announce(context.getSystem(), next.version());
              if (old != null) {
                // The fetches that have begun finish first.
                rdma.withdraw(old.version().publication()).thenRun(old.source()::release);
              }
              yield serving(next);
            }
          };
        });
  }

  private static void announce(ActorSystem<?> system, Version version) {
    DistributedData data = DistributedData.get(system);
    data.replicator()
        .tell(
            new Replicator.Update<>(
                NEWEST,
                LWWRegister.create(data.selfUniqueAddress(), version),
                Replicator.writeLocal(),
                system.ignoreRef(),
                register -> register.withValue(data.selfUniqueAddress(), version)));
  }

  private static MemorySegment map(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file)) {
      return channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), Arena.ofAuto());
    }
  }
}
