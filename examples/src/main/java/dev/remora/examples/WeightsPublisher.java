package dev.remora.examples;

import dev.remora.Rdma;
import dev.remora.RdmaPublication;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.cluster.ddata.Key;
import org.apache.pekko.cluster.ddata.LWWRegister;
import org.apache.pekko.cluster.ddata.LWWRegisterKey;
import org.apache.pekko.cluster.ddata.typed.javadsl.DistributedData;
import org.apache.pekko.cluster.ddata.typed.javadsl.Replicator;

/** Publishes versions of a weights file, and keeps the newest one's handle in Distributed Data. */
final class WeightsPublisher {
  static final Key<LWWRegister<Version>> NEWEST = LWWRegisterKey.create("weights");

  private WeightsPublisher() {}

  record Version(String name, RdmaPublication publication) implements CborSerializable {}

  /**
   * Blocks while the file is read once, so call it outside an actor. Once the next version is out,
   * run the result: it withdraws this version, and releases its file when the last fetch has ended.
   */
  static Runnable publish(ActorSystem<?> system, Path file) throws IOException {
    Rdma rdma = Rdma.get(system);
    try (FileChannel channel = FileChannel.open(file)) {
      var bytes = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), Arena.ofAuto());
      var source = rdma.register(bytes).toCompletableFuture().join();
      var publication = rdma.publish(source.buffer()).toCompletableFuture().join();
      announce(system, new Version(file.getFileName().toString(), publication));
      return () -> rdma.withdraw(publication).thenRun(source::release);
    }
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
}
