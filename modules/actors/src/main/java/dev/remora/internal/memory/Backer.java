package dev.remora.internal.memory;

import dev.remora.internal.ffi.Pages;
import dev.remora.internal.runtime.Mailbox;
import java.lang.foreign.MemorySegment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Gives new memory its pages, so that no transfer waits for them on a polling thread. It lives
 * inside the {@link Regions} actor, and does a slice in each message.
 */
final class Backer {
  private static final Logger LOG = LoggerFactory.getLogger(Backer.class);

  /** Some milliseconds of work. */
  private static final long SLICE_BYTES = 8 * Pages.HUGE_BYTES;

  private final Mailbox mailbox;
  private final boolean sparse;
  private boolean warned;

  /** {@code sparse}: new memory has no pages yet. */
  Backer(Mailbox mailbox, boolean sparse) {
    this.mailbox = mailbox;
    this.sparse = sparse;
  }

  void back(MemorySegment zeros, boolean huge, Runnable onDone) {
    if (zeros.byteSize() < Pages.BASE_BYTES || !(huge || sparse)) {
      onDone.run();
      return;
    }
    MemorySegment slice = zeros.asSlice(0, Math.min(SLICE_BYTES, zeros.byteSize()));
    boolean isHuge = huge && tryHuge(slice);
    if (!isHuge && sparse) {
      Pages.populate(slice);
    }
    mailbox.execute(() -> back(zeros.asSlice(slice.byteSize()), isHuge, onDone));
  }

  private boolean tryHuge(MemorySegment slice) {
    String refusal = Pages.makeHuge(slice);
    if (refusal != null) {
      LOG.atLevel(warned ? Level.DEBUG : Level.WARN)
          .log("A region gets ordinary pages in place of huge ones: {}", refusal);
      warned = true;
    }
    return refusal == null;
  }
}
