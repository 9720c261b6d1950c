package dev.remora.internal.memory;

import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.os.Pages;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.Done;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Faults in the pages of new memory, so that no polling thread has to. Runs inside the {@link
 * Regions} actor, one slice a message.
 */
final class Prefaulter {
  private static final Logger LOG = LoggerFactory.getLogger(Prefaulter.class);

  /** Takes some milliseconds to fault in. */
  private static final long SLICE_BYTES = 16 << 20;

  private final Mailbox mailbox;
  private final boolean sparse;
  private boolean warned;

  /** {@code sparse}: new memory has no pages yet. */
  Prefaulter(Mailbox mailbox, boolean sparse) {
    this.mailbox = mailbox;
    this.sparse = sparse;
  }

  /** The stage completes inside the actor; early, if the region's release begins. */
  CompletableFuture<Done> prefault(RegionState region, MemorySegment zeros, boolean huge) {
    var done = new CompletableFuture<Done>();
    prefaultSlice(region, zeros, huge, done);
    return done;
  }

  private void prefaultSlice(
      RegionState region, MemorySegment zeros, boolean huge, CompletableFuture<Done> done) {
    if (zeros.byteSize() < Pages.BASE_BYTES || !(huge || sparse) || region.releasing) {
      done.complete(Done.done());
      return;
    }
    long most = huge ? Math.max(SLICE_BYTES, Pages.HUGE_BYTES) : SLICE_BYTES;
    MemorySegment slice = zeros.asSlice(0, Math.min(most, zeros.byteSize()));
    boolean isHuge = huge && tryHuge(slice);
    if (isHuge || !sparse || Pages.populate(slice)) {
      mailbox.execute(() -> prefaultSlice(region, zeros.asSlice(slice.byteSize()), isHuge, done));
    } else {
      done.completeExceptionally(
          new TransportException(
              Fault.OUT_OF_MEMORY,
              "the system has no pages for a region of "
                  + region.size
                  + " bytes; release some regions"));
    }
  }

  private boolean tryHuge(MemorySegment slice) {
    String refusal =
        slice.byteSize() < Pages.HUGE_BYTES
            ? "it would not fill half of a huge page, which has " + Pages.HUGE_BYTES + " bytes here"
            : Pages.makeHuge(slice);
    if (refusal != null) {
      LOG.atLevel(warned ? Level.DEBUG : Level.WARN)
          .log("A region gets ordinary pages in place of huge ones: {}", refusal);
      warned = true;
    }
    return refusal == null;
  }
}
