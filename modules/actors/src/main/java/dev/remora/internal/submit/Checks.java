package dev.remora.internal.submit;

import dev.remora.internal.model.Action;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.InboxId;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Refuses the operations that their handles alone show to be invalid. */
public final class Checks {
  private Checks() {}

  public static void check(Action action) {
    switch (action) {
      case Action.Move it -> {
        fits(it.source().size(), it.target().size());
        writable(it.target());
        beside(it.notice(), it.target());
      }
      case Action.Gather it -> {
        fits(total(it.sources(), "sources"), it.target().size());
        writable(it.target());
        beside(it.notice(), it.target());
      }
      case Action.Scatter it -> {
        fits(it.source().size(), total(it.targets(), "targets"));
        it.targets().forEach(Checks::writable);
      }
      case Action.Rows it -> {
        inside(it.offsets(), it.rowSize(), it.source(), "source");
        long[] targetOffsets = it.targetOffsets();
        if (targetOffsets == null) {
          fits((long) it.offsets().length * it.rowSize(), it.target().size());
        } else {
          inside(targetOffsets, it.rowSize(), it.target(), "target");
        }
        writable(it.target());
      }
      case Action.Atomic it -> {
        if (it.word().isGpu()) {
          throw new TransportException(
              Fault.UNSUPPORTED, "atomics need host memory, and the word is a GPU's");
        }
        isWord(it.word());
        writable(it.word());
      }
      case Action.Send(Handle source, InboxId inbox, _) -> {
        if (source != null && source.size() > inbox.maxMessageBytes()) {
          throw invalid(
              "the source has %d bytes, but the inbox takes %d; slice it, or use put(...).notifying(...)"
                  .formatted(source.size(), inbox.maxMessageBytes()));
        }
      }
      case Action.Await _, Action.Group _, Action.Broadcast _ -> {}
    }
  }

  private static void fits(long sourceBytes, long targetBytes) {
    if (sourceBytes > targetBytes) {
      throw invalid(
          "the source has %d bytes, but the target only %d; slice the source"
              .formatted(sourceBytes, targetBytes));
    }
  }

  private static void writable(Handle target) {
    if (target.readOnly()) {
      throw new TransportException(Fault.ACCESS_DENIED, "the target is read-only");
    }
  }

  private static void beside(Action.@Nullable Notice notice, Handle target) {
    if (notice != null && !notice.inbox().owner().equals(target.owner())) {
      throw invalid(
          notice.inbox() + " is not on the target's node; use a sequence of a put and a signal");
    }
  }

  private static long total(List<Handle> handles, String what) {
    long total = 0;
    for (Handle handle : handles) {
      if (handle.owner().incarnation() != handles.getFirst().owner().incarnation()) {
        throw invalid(
            "the %s are on %s and on %s; use a batch with an operation for each node"
                .formatted(what, handles.getFirst().owner(), handle.owner()));
      }
      total += Math.min(handle.size(), Long.MAX_VALUE - total);
    }
    return total;
  }

  private static void inside(long[] offsets, int rowSize, Handle buffer, String what) {
    long last = buffer.size() - rowSize;
    for (int row = 0; row < offsets.length; row++) {
      if (offsets[row] < 0 || offsets[row] > last) {
        throw invalid(
            "row %d, at offset %d, is not inside the %s of %d bytes"
                .formatted(row, offsets[row], what, buffer.size()));
      }
    }
  }

  private static void isWord(Handle word) {
    long past = (word.grant().base() + word.offset()) & (Long.BYTES - 1);
    if (word.size() != Long.BYTES || past != 0) {
      throw invalid(
          "a word has 8 bytes at a multiple of 8, but this has %d bytes at %d past one; slice the buffer"
              .formatted(word.size(), past));
    }
  }

  private static TransportException invalid(String why) {
    return new TransportException(Fault.INVALID, why);
  }
}
