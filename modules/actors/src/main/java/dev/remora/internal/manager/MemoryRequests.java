package dev.remora.internal.manager;

import static dev.remora.RdmaInternals.handleOf;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaInternals;
import dev.remora.internal.file.FileServer;
import dev.remora.internal.memory.PooledMemory;
import dev.remora.internal.memory.RegionCommand;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.runtime.Failures;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.wire.Messenger;
import dev.remora.internal.wire.Wire;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;
import org.jspecify.annotations.Nullable;

/** Answers the nodes that ask for a release, a staging window or an offered file. */
record MemoryRequests(
    Messenger messenger,
    ActorRef<RegionCommand> regions,
    PooledMemory pooledMemory,
    FileServer files) {
  void onRelease(NodeId from, Wire.Release release) {
    CompletableFuture<Done> released =
        Stages.ask(
            regions,
            reply -> new RegionCommand.ReleaseHandedOver(handleOf(release.buffer()), reply));
    answer(from, release.id(), released, _ -> null);
  }

  void onBorrow(NodeId from, Wire.Borrow borrow) {
    Duration lease = Duration.ofNanos(borrow.leaseNanos());
    var lent =
        Stages.attempt(
            () -> pooledMemory.lendWindow(handleOf(borrow.gpu()), borrow.bytes(), lease));
    answer(from, borrow.id(), lent, window -> window);
  }

  void onFilePiece(NodeId from, Wire.FilePiece piece) {
    var _ =
        files
            .send(
                piece.file(),
                piece.offset(),
                piece.target(),
                Duration.ofNanos(piece.timeoutNanos()))
            .thenAccept(result -> messenger.send(from, new Wire.Ran(piece.id(), result, null)));
  }

  void onWithdrawFile(NodeId from, Wire.WithdrawFile withdrawal) {
    files.withdraw(withdrawal.file());
    answer(from, withdrawal.id(), Stages.done(), _ -> null);
  }

  private <T> void answer(
      NodeId asker, long id, CompletableFuture<T> work, Function<T, @Nullable RdmaBuffer> window) {
    var _ =
        work.thenApply(
                value ->
                    new Wire.Ran(id, RdmaInternals.completed(0, 0, "local"), window.apply(value)))
            .exceptionally(
                thrown -> new Wire.Ran(id, Failures.refused(TransportException.from(thrown)), null))
            .thenAccept(ran -> messenger.send(asker, ran));
  }
}
