package dev.remora.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.typesafe.config.ConfigFactory;
import dev.remora.Rdma;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaFile;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.RegionOptions;
import dev.remora.internal.transport.message.Receive;
import dev.remora.testkit.RdmaCluster;
import dev.remora.testkit.RdmaTestNode;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.pekko.actor.AbstractActor;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.Kill;
import org.apache.pekko.actor.Props;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.sharding.typed.javadsl.ClusterSharding;
import org.apache.pekko.cluster.sharding.typed.javadsl.Entity;
import org.apache.pekko.cluster.sharding.typed.javadsl.EntityTypeKey;
import org.apache.pekko.pattern.Patterns;
import org.apache.pekko.pattern.StatusReply;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Runs the code of the page of recipes. */
class RecipesTest {
  @RegisterExtension
  static final RdmaCluster CLUSTER =
      RdmaCluster.ofNodes(2).withConfig(ConfigFactory.parseResources("serialization.conf"));

  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final int PHOTO_BYTES = 5_000_000;

  private final RdmaTestNode here = CLUSTER.node(0);
  private final RdmaTestNode there = CLUSTER.node(1);
  private final Rdma rdma = here.rdma();

  @TempDir Path folder;

  private static <T> T join(CompletionStage<T> stage) {
    return stage.toCompletableFuture().join();
  }

  private String readThere(RdmaBuffer handle) {
    return join(there.rdma().read(handle)).utf8String();
  }

  @Test
  void aFileGoesFromDiskToDisk() throws IOException {
    Path original = Files.writeString(folder.resolve("original"), "sales".repeat(1_000_000));
    Path copy = folder.resolve("copy");
    var percent = new AtomicLong();

    // @start region=offer-file
    CompletionStage<RdmaFile> offered = rdma.offerFile(original, Duration.ofMinutes(1)); // mail it
    // @end
    join(download(there.rdma(), join(offered), copy, percent::set));

    assertThat(copy).hasSameBinaryContentAs(original);
    assertThat(percent).hasValue(100);
  }

  private static CompletionStage<RdmaResult.Completed> download(
      Rdma rdma, RdmaFile file, Path copy, LongConsumer bar) {
    // @start region=download
    var saved =
        rdma.download(file, copy, bytes -> bar.accept(100 * bytes / Math.max(1, file.size())));
    // @end
    return saved;
  }

  @Test
  void aMappedFileIsReadUntilItsArenaIsClosed() throws IOException {
    Path file = Files.writeString(folder.resolve("index"), "an index");

    var served = new AtomicReference<RdmaBuffer>();

    whileMapped(
        file,
        handle -> {
          assertThat(readThere(handle.slice(3, 5))).isEqualTo("index");
          served.set(handle);
        });

    assertThatThrownBy(() -> readThere(served.get())).hasMessageContaining("STALE_HANDLE");
  }

  private void whileMapped(Path file, Consumer<RdmaBuffer> serve) throws IOException {
    // @start region=mapped-file
    try (Arena arena = Arena.ofShared();
        FileChannel channel = FileChannel.open(file)) {
      MemorySegment mapped = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
      RdmaRegion region = rdma.register(mapped).toCompletableFuture().join();
      serve.accept(region.buffer());
    } // Closing the arena releases the region, and then unmaps the file.
    // @end
  }

  @Test
  void aDirectBufferIsWrittenBetweenItsPositionAndItsLimit() {
    // @start region=byte-buffer
    ByteBuffer buffer = ByteBuffer.allocateDirect(4096).position(16);
    CompletionStage<RdmaRegion> region = rdma.register(MemorySegment.ofBuffer(buffer));
    // @end

    join(there.rdma().write(ByteString.fromString("x"), join(region).buffer()));

    assertThat(buffer.get(16)).isEqualTo((byte) 'x');
    join(join(region).release());
  }

  @Test
  void anArrowBatchArrivesWholeAndItsMemoryIsFreed() {
    try (var sender = new RootAllocator();
        var receiver = new RootAllocator()) {
      var ids = new IntVector("id", sender);
      var names = new VarCharVector("name", sender);
      var notes = new VarCharVector("note", sender);
      var sent = VectorSchemaRoot.of(ids, names, notes);
      for (int row = 0; row < 100_000; row += 2) {
        ids.setSafe(row, row);
        names.setSafe(row, ("name " + row).getBytes(UTF_8));
      }
      sent.setRowCount(100_000);
      TestProbe<ArrowBatches.Batch> probe = there.testKit().createTestProbe();

      there.refFrom(here, probe.ref()).tell(ArrowBatches.lend(rdma, sent, PATIENCE));

      try (sent;
          var received = VectorSchemaRoot.create(sent.getSchema(), receiver)) {
        ArrowBatches.load(there.rdma(), probe.receiveMessage(PATIENCE), receiver, received);
        assertThat(received.equals(sent)).isTrue();
        assertThat(received.getVector("name").getObject(99_998)).hasToString("name 99998");
      }
      await().until(() -> sender.getAllocatedMemory() == 0);
    }
  }

  // @start region=entity
  record GetPhoto(ActorRef<StatusReply<RdmaBuffer>> replyTo) implements CborSerializable {}

  static void reply(Rdma rdma, GetPhoto request, Consumer<MemorySegment> render) {
    Duration lease = Duration.ofMinutes(1);
    rdma.allocate(PHOTO_BYTES, RegionOptions.defaults().withLease(lease))
        .thenCompose(
            region -> {
              render.accept(region.segment());
              return region.handOver(lease);
            })
        .thenApply(StatusReply::success)
        .exceptionally(failure -> StatusReply.error(failure.getMessage()))
        .thenAccept(request.replyTo()::tell);
  }

  // @end

  @Test
  void anEntitysReplyOutlivesTheEntity() {
    var key = EntityTypeKey.create(GetPhoto.class, "photos");
    for (RdmaTestNode node : CLUSTER.nodes()) {
      ClusterSharding.get(node.system())
          .init(
              Entity.of(
                  key,
                  entity ->
                      Behaviors.<GetPhoto>receiveMessage(
                          request -> {
                            reply(
                                node.rdma(), request, it -> it.setString(0, entity.getEntityId()));
                            return Behaviors.stopped();
                          })));
    }

    // Until one has come from the other node.
    var ids = new AtomicLong();
    await()
        .atMost(PATIENCE)
        .until(
            () -> {
              String id = "photo " + ids.incrementAndGet();
              RdmaBuffer photo =
                  join(
                      ClusterSharding.get(there.system())
                          .entityRefFor(key, id)
                          .askWithStatus(GetPhoto::new, PATIENCE));
              assertThat(readThere(photo)).hasSize(PHOTO_BYTES).startsWith(id);
              join(there.rdma().release(photo));
              return photo.owner().equals(here.address());
            });
  }

  // @start region=classic
  static final class Cache extends AbstractActor {
    private final CompletionStage<RdmaRegion> region =
        Rdma.get(getContext().getSystem())
            .allocate(1 << 20, RegionOptions.defaults().withOwner(Adapter.toTyped(getSelf())));

    @Override
    public Receive createReceive() {
      return receiveBuilder()
          .matchEquals(
              "handle",
              _ ->
                  Patterns.pipe(region.thenApply(RdmaRegion::buffer), getContext().getDispatcher())
                      .to(getSender()))
          .build();
    }

    @Override
    public void preRestart(Throwable reason, Optional<Object> message) throws Exception {
      region.thenAccept(RdmaRegion::release); // a restart does not end the owner
      super.preRestart(reason, message);
    }
  }

  // @end

  @Test
  void aClassicActorsRegionEndsWithIt() {
    var cache =
        ((ExtendedActorSystem) here.system().classicSystem())
            .systemActorOf(Props.create(Cache.class, Cache::new), "cache");
    var handle = (RdmaBuffer) join(Patterns.ask(cache, "handle", PATIENCE));
    assertThat(readThere(handle)).hasSize(1 << 20);

    cache.tell(Kill.getInstance(), cache);

    await()
        .untilAsserted(
            () -> assertThatThrownBy(() -> readThere(handle)).hasMessageContaining("STALE_HANDLE"));
  }
}
