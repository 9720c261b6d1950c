package dev.remora.internal.file;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaFile;
import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.memory.PooledMemory;
import dev.remora.internal.runtime.Failures;
import dev.remora.internal.runtime.Runner;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * The offering node's side. For each piece that a download asks for, it reads the file into pooled
 * memory, and puts that into the download's window. Thread-safe.
 */
public final class FileServer {
  static final int PIECE_BYTES = 1 << 20;

  private final PooledMemory memory;
  private final Runner runner;
  private final Executor blocking;
  private final FileOffers offers;

  public FileServer(PooledMemory memory, Runner runner, Executor blocking) {
    this.memory = memory;
    this.runner = runner;
    this.blocking = blocking;
    offers = new FileOffers(memory.node());
  }

  public CompletableFuture<RdmaFile> offer(Path path, Duration lease) {
    return CompletableFuture.supplyAsync(
        () -> RdmaInternals.file(offers.add(OfferedFile.of(path), lease)), blocking);
  }

  public void withdraw(RdmaFile file) {
    offers.remove(RdmaInternals.idOf(file));
  }

  /** Fills the target with the file's bytes from that offset. Every failure is a result. */
  public CompletableFuture<RdmaResult> send(
      RdmaFile file, long offset, RdmaBuffer target, Duration timeout) {
    long start = memory.node().clock().nanoTime();
    long length = target.size();
    return Stages.attempt(
            () -> {
              OfferedFile offered = offers.use(RdmaInternals.idOf(file));
              if (length > PIECE_BYTES || offset < 0 || offset > file.size() - length) {
                throw new TransportException(
                    Fault.INVALID, file + " has no piece of " + length + " bytes at " + offset);
              }
              return memory
                  .scratch(length)
                  .thenCompose(
                      scratch ->
                          read(offered, offset, scratch.memory().asSlice(0, length))
                              .thenCompose(
                                  _ ->
                                      run(
                                          RdmaOp.put(scratch.buffer().slice(0, length), target)
                                              .withTimeout(timeout),
                                          start))
                              .whenComplete((_, _) -> scratch.giveBack().run()));
            })
        .exceptionally(thrown -> Failures.refused(TransportException.from(thrown)));
  }

  private CompletableFuture<Void> read(OfferedFile file, long offset, MemorySegment piece) {
    return CompletableFuture.runAsync(
        () -> memory.unlessShutDown(() -> file.read(offset, piece)), blocking);
  }

  private CompletableFuture<RdmaResult> run(RdmaOp put, long startNanos) {
    var result = new CompletableFuture<RdmaResult>();
    runner.run(put, startNanos, result::complete);
    return result;
  }
}
