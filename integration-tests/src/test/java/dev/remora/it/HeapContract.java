package dev.remora.it;

import static dev.remora.RdmaInternals.handleOf;
import static dev.remora.Results.PATIENCE;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaFile;
import dev.remora.RdmaInternals;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult.Reason;
import dev.remora.internal.model.Handle;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.it.Nodes.Member;
import dev.remora.streams.RdmaStreamRefs;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Offers, reads, writes, files and streams, the same on every transport. */
interface HeapContract {
  Duration LEASE = Duration.ofMinutes(10);

  Member owner();

  Member reader();

  static ByteString bytes(int size, long seed) {
    byte[] bytes = new byte[size];
    Bytes.fill(MemorySegment.ofArray(bytes), seed);
    return ByteString.fromArrayUnsafe(bytes);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 4097, (1 << 20) + 1})
  default void offerIsReadUntilItsReaderReleasesIt(int size) {
    ByteString whole = bytes(size + 3, size);
    ByteString rope = whole.slice(3, 3 + size / 2).concat(whole.drop(3 + size / 2).compact());

    RdmaBuffer offer = get(owner().rdma().offer(rope, LEASE));

    assertThat(offer.size()).isEqualTo(size);
    assertThat(get(reader().rdma().read(offer)).toArray()).isEqualTo(rope.toArray());
    assertThat(get(owner().rdma().read(offer)).toArray()).isEqualTo(rope.toArray());
    get(reader().rdma().release(offer));
    refusal(reader().rdma().read(offer), Reason.STALE_HANDLE);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, (5 << 20) + 1})
  default void fileIsDownloadedUntilItIsWithdrawn(int size, @TempDir Path folder)
      throws IOException {
    Path original = Files.write(folder.resolve("original"), bytes(size, size).toArray());
    Path copy = folder.resolve("copy");
    List<Long> progress = new CopyOnWriteArrayList<>();
    RdmaFile file = get(owner().rdma().offerFile(original, LEASE));

    assertThat(get(reader().rdma().download(file, copy, progress::add)).bytes()).isEqualTo(size);

    assertThat(Files.mismatch(original, copy)).isEqualTo(-1);
    assertThat(progress).isSorted().hasSize(1 + (size >> 20)).endsWith((long) size);
    get(reader().rdma().withdrawFile(file));
    refusal(reader().rdma().download(file, copy), Reason.STALE_HANDLE);
  }

  @Test
  default void releasedOfferNeitherShowsNorReleasesTheNextInItsMemory() {
    RdmaBuffer first = get(owner().rdma().offer(bytes(5000, 1), LEASE));
    get(reader().rdma().read(first));
    get(reader().rdma().release(first));
    int registrations = owner().faults().registrations.get();

    RdmaBuffer second = get(owner().rdma().offer(bytes(4500, 2), LEASE));

    assertThat(owner().faults().registrations)
        .as("a grant, and no new region")
        .hasValue(registrations + 1);
    refusal(reader().rdma().read(first), Reason.STALE_HANDLE);
    get(reader().rdma().release(first));
    assertThat(get(reader().rdma().read(second))).isEqualTo(bytes(4500, 2));
  }

  @Test
  default void editedOfferReachesNoLeftoversAndCannotBeWritten() {
    get(owner().rdma().release(get(owner().rdma().offer(bytes(4096, 1), LEASE))));
    RdmaBuffer offer = get(owner().rdma().offer(bytes(10, 2), LEASE));
    var handle = handleOf(offer);
    GrantRef real = handle.grant();
    var wide = new GrantRef(real.slot(), real.key(), real.base(), real.rkey(), 4096, false);
    RdmaBuffer edited = RdmaInternals.buffer(new Handle(handle.owner(), wide, 0, 4096));

    refusal(reader().rdma().write(bytes(1, 3), offer), Reason.ACCESS_DENIED);
    assertThat(reader().rdma().read(edited))
        .failsWithin(PATIENCE)
        .withThrowableOfType(ExecutionException.class);
    assertThat(reader().rdma().write(bytes(1, 3), edited))
        .failsWithin(PATIENCE)
        .withThrowableOfType(ExecutionException.class);

    assertThat(get(owner().rdma().read(offer))).isEqualTo(bytes(10, 2));
  }

  @Test
  default void offerDiesWithItsLease() {
    RdmaBuffer offer = get(owner().rdma().offer(bytes(100, 1), Duration.ofMillis(50)));

    await()
        .atMost(PATIENCE)
        .untilAsserted(() -> refusal(reader().rdma().read(offer), Reason.STALE_HANDLE));
  }

  @Test
  default void writeFillsTheStartOfItsTargetAndNothingElse() {
    RdmaRegion target = get(owner().rdma().allocate(20_000));
    get(reader().rdma().write(bytes(8192, 1), get(owner().rdma().allocate(8192)).buffer()));

    assertThat(get(reader().rdma().write(bytes(5000, 2), target.buffer())).bytes()).isEqualTo(5000);

    Bytes.assertSame(
        target.segment().asSlice(0, 5000), MemorySegment.ofArray(bytes(5000, 2).toArray()));
    Bytes.assertZero(target.segment().asSlice(5000));
    assertThat(refusal(reader().rdma().write(bytes(20_001, 2), target.buffer()), Reason.INVALID))
        .contains("20001", "20000");
  }

  @Test
  default void messagesThatShareThePoolAtOnceStayApart() {
    List<CompletionStage<ByteString>> reads =
        IntStream.range(0, 40)
            .mapToObj(
                i ->
                    owner()
                        .rdma()
                        .offer(bytes(9000 + i, i), LEASE)
                        .thenCompose(
                            offer ->
                                reader()
                                    .rdma()
                                    .read(offer)
                                    .thenCompose(
                                        read ->
                                            reader().rdma().release(offer).thenApply(_ -> read))))
            .toList();

    for (int i = 0; i < reads.size(); i++) {
      assertThat(get(reads.get(i))).isEqualTo(bytes(9000 + i, i));
    }
  }

  @Test
  default void streamOfManyRingsKeepsItsElements() {
    List<ByteString> elements = List.of(bytes(0, 1), bytes(7, 2), bytes(800_000, 3), bytes(1, 4));

    var ref = Source.from(elements).runWith(RdmaStreamRefs.sourceRef(), owner().kit().system());

    assertThat(get(ref.getSource().runWith(Sink.seq(), reader().kit().system())))
        .isEqualTo(elements);
  }
}
