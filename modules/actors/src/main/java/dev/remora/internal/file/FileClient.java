package dev.remora.internal.file;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaFile;
import dev.remora.RdmaInternals;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.internal.memory.PooledMemory;
import dev.remora.internal.memory.RegionCommand;
import dev.remora.internal.model.RegionSpec;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.submit.Router;
import dev.remora.internal.wire.RemoteCall;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.LongConsumer;
import org.apache.pekko.Done;

/** Downloads and withdraws the files of any node, this one included. Thread-safe. */
public record FileClient(PooledMemory memory, Router router, FileServer server) {
  private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(30);

  /** It stops when {@code abandoned} completes. */
  public CompletableFuture<RdmaResult.Completed> download(
      RdmaFile file,
      Path target,
      LongConsumer progress,
      RegionSpec windowSpec,
      CompletableFuture<?> abandoned) {
    var download =
        new Download(file, target, progress, (at, slot) -> askForPiece(file, at, slot), abandoned);
    return Stages.<RegionCommand, RdmaRegion>ask(
            memory.regions(),
            made -> new RegionCommand.Allocate(Download.windowBytes(file), windowSpec, made))
        .thenComposeAsync(
            window -> {
              var ended = CompletableFuture.supplyAsync(() -> run(download, window), Runnable::run);
              CompletionStage<Done> released = window.release();
              // A failure does not wait for the release, which a frozen peer can hold up.
              return ended.thenCompose(result -> released.handle((_, _) -> result));
            },
            Thread.ofVirtual().name("remora-download")::start);
  }

  public CompletableFuture<RdmaResult> withdraw(RdmaFile file) {
    if (isHere(file)) {
      server.withdraw(file);
      return CompletableFuture.completedFuture(RdmaInternals.completed(0, 0, "local"));
    }
    return call(new RemoteCall.WithdrawFile(file));
  }

  private RdmaResult.Completed run(Download download, RdmaRegion window) {
    try {
      return download.run(window);
    } catch (IllegalStateException released) {
      throw memory.node().shutDown();
    }
  }

  private CompletableFuture<RdmaResult> askForPiece(RdmaFile file, long offset, RdmaBuffer slot) {
    return isHere(file)
        ? server.send(file, offset, slot, ANSWER_TIMEOUT)
        : call(new RemoteCall.FilePiece(file, offset, slot));
  }

  private boolean isHere(RdmaFile file) {
    return memory.node().is(RdmaInternals.idOf(file).owner());
  }

  private CompletableFuture<RdmaResult> call(RemoteCall call) {
    var result = new CompletableFuture<RdmaResult>();
    router.call(
        call, memory.node().clock().nanoTime() + ANSWER_TIMEOUT.toNanos(), result::complete);
    return result;
  }
}
