package dev.remora.it;

import static dev.remora.Results.PATIENCE;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static dev.remora.it.HeapContract.LEASE;
import static dev.remora.it.HeapContract.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.remora.Rdma;
import dev.remora.RdmaFile;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult.Outcome;
import dev.remora.RdmaResult.Reason;
import dev.remora.testkit.RdmaCluster;
import dev.remora.testkit.RdmaTestNode;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What can go wrong with files, and the timeouts of reads and writes. */
class LargeDataTest {
  private static final int SIZE = 9 << 20;

  @RegisterExtension
  static final RdmaCluster CLUSTER =
      RdmaCluster.ofNodes(2).withConfig("remora.limits.pinned-bytes = 16MiB");

  private final RdmaTestNode sending = CLUSTER.node(0);
  private final Rdma sender = sending.rdma();
  private final Rdma receiver = CLUSTER.node(1).rdma();

  @TempDir Path source;
  @TempDir Path folder;
  private Path original;
  private Path copy;
  private RdmaFile file;

  @BeforeEach
  void offer() throws IOException {
    original = Files.write(source.resolve("original"), bytes(SIZE, 1).toArray());
    Files.setLastModifiedTime(original, FileTime.fromMillis(0));
    copy = Files.writeString(folder.resolve("copy"), "old");
    file = get(sender.offerFile(original, LEASE));
  }

  @Test
  void readAndWriteEndAtTheirTimeouts() {
    RdmaRegion region = get(receiver.allocate(8));
    Duration brief = Duration.ofMillis(20);
    sending.delayNext(_ -> true, brief.multipliedBy(10));
    refusal(sender.read(region.buffer(), brief), Reason.TIMEOUT);
    sending.delayNext(_ -> true, brief.multipliedBy(10));
    refusal(sender.write(bytes(8, 1), region.buffer(), brief), Reason.TIMEOUT);

    var seen = sending.delayNext(_ -> true, Duration.ZERO);
    get(sender.write(bytes(8, 1), region.buffer(), Duration.ofHours(1)));
    assertThat(get(seen).timeout()).isEqualTo(Duration.ofHours(1));
    assertThat(get(sender.read(region.buffer(), Duration.ofHours(1)))).isEqualTo(bytes(8, 1));
    assertThatThrownBy(() -> sender.read(region.buffer(), Duration.ZERO))
        .isInstanceOf(IllegalArgumentException.class);
    get(region.release());
  }

  @Test
  void aDownloadKeepsTheTargetsLinkOwnerAndModeAlsoOnTheFilesOwnNode() throws IOException {
    Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rw-rw----"));
    if (Files.getAttribute(copy, "unix:uid").equals(0)) {
      Files.setAttribute(copy, "unix:uid", 1234);
      Files.setAttribute(copy, "unix:gid", 1234);
    }
    var owners = Files.readAttributes(copy, "unix:uid,gid");
    Path link = Files.createSymbolicLink(source.resolve("link"), copy);

    assertThat(get(sender.download(file, link)).transport()).isEqualTo("local");

    assertThat(link).isSymbolicLink();
    assertThat(Files.readAttributes(copy, "unix:uid,gid")).isEqualTo(owners);
    assertThat(Files.mismatch(original, copy)).isEqualTo(-1);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(copy)))
        .isEqualTo("rw-rw----");
  }

  @ParameterizedTest
  @ValueSource(strings = {"overwritten", "truncated", "replaced", "removed"})
  void aFileThatChangesInMidDownloadGivesNoMix(String how) throws IOException {
    var resume = new CompletableFuture<Void>();
    var begun = new CompletableFuture<Void>();
    var download =
        receiver.download(
            file,
            copy,
            _ -> {
              begun.complete(null);
              resume.join();
            });
    get(begun);

    switch (how) {
      case "overwritten" ->
          Files.write(original, bytes(SIZE, 2).toArray(), StandardOpenOption.WRITE);
      case "truncated" -> Files.write(original, new byte[1]);
      case "replaced" -> {
        Path other = Files.write(source.resolve("other"), bytes(SIZE, 2).toArray());
        Files.setLastModifiedTime(other, FileTime.fromMillis(0));
        Files.move(other, original, StandardCopyOption.ATOMIC_MOVE);
      }
      default -> Files.delete(original);
    }
    resume.complete(null);

    assertThat(refusal(download, Reason.STALE_HANDLE)).contains("changed, replaced or removed");
    assertUntouched();
  }

  @Test
  void aPieceThatFailsLeavesTheTargetAsItWas() {
    var pieces = new AtomicInteger();
    sending.failNext(_ -> pieces.incrementAndGet() == 6, Reason.TRANSPORT_ERROR, Outcome.UNKNOWN);

    refusal(receiver.download(file, copy), Reason.TRANSPORT_ERROR);

    assertUntouched();
  }

  @Test
  void aCancelledDownloadCleansUpWhileItsPieceIsStillAwaited() {
    var held = sending.delayNext(_ -> true, new CompletableFuture<Void>());
    var pieces = new AtomicInteger();
    var download = receiver.download(file, copy, _ -> pieces.incrementAndGet());
    get(held);

    download.toCompletableFuture().cancel(false);

    await().atMost(Duration.ofSeconds(20)).untilAsserted(this::assertUntouched);
    assertThat(pieces).hasValueLessThan(4);
  }

  @Test
  void aProgressCallbackThatThrowsFailsTheDownload() {
    var download =
        receiver.download(
            file,
            copy,
            _ -> {
              throw new IllegalStateException("no bar");
            });

    assertThat(refusal(download, Reason.INVALID)).contains("no bar");
    assertUntouched();
  }

  @Test
  void anOfferThatNobodyReadsEndsWithItsLease() {
    RdmaFile brief = get(sender.offerFile(original, Duration.ofMillis(50)));

    // Each try renews the lease, so they must be further apart than that.
    await()
        .pollInterval(Duration.ofMillis(300))
        .atMost(PATIENCE)
        .until(() -> get(receiver.download(brief, copy).handle((_, thrown) -> thrown != null)));

    assertThat(refusal(receiver.download(brief, copy), Reason.STALE_HANDLE)).contains("lease");
  }

  @Test
  void pathsThatCannotServeAreNamed() throws IOException {
    Path dangling = Files.createSymbolicLink(source.resolve("dangling"), source.resolve("none"));
    for (Path bad :
        List.of(source, source.resolve("none"), Path.of("/dev/zero"), Path.of("/proc/version"))) {
      assertThat(refusal(sender.offerFile(bad, LEASE), Reason.INVALID)).contains(bad.toString());
    }
    for (Path bad : List.of(folder, folder.resolve("none/copy"), dangling)) {
      assertThat(refusal(receiver.download(file, bad), Reason.INVALID)).contains(bad.toString());
    }
    assertUntouched();
  }

  @Test
  @Tag("long")
  void aFileOfMoreThanFourGibibytesNeedsNeitherHeapNorPinnedMemory() throws IOException {
    try (var sparse = new RandomAccessFile(original.toFile(), "rw")) {
      sparse.seek(4L << 30);
      sparse.write(bytes(SIZE + 1, 3).toArray());
    }
    var threads = ManagementFactory.getPlatformMXBean(com.sun.management.ThreadMXBean.class);
    RdmaFile large = get(sender.offerFile(original, LEASE));
    long before = threads.getTotalThreadAllocatedBytes();

    receiver.download(large, copy).toCompletableFuture().join();

    assertThat(threads.getTotalThreadAllocatedBytes() - before).isLessThan(large.size() / 10);
    assertThat(Files.mismatch(original, copy)).isEqualTo(-1);
  }

  private void assertUntouched() {
    assertThat(copy).hasContent("old");
    assertThat(folder.toFile().list()).containsExactly("copy");
  }
}
