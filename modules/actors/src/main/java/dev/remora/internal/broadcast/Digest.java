package dev.remora.internal.broadcast;

import dev.remora.RdmaBuffer;
import dev.remora.internal.transport.base.TransportException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a source once, a few blocks at a time, and gives its copy the checksums. */
final class Digest {
  private static final int WINDOW = 4;

  private final Site site;
  private final Copy copy;
  private final RdmaBuffer source;
  private final Consumer<@Nullable TransportException> onEnd;

  private int next;
  private int open;
  private @Nullable TransportException failure;

  /**
   * {@code onEnd} gets null if all went well, or if the copy was closed first. The source is not
   * read after that.
   */
  Digest(Site site, Copy copy, RdmaBuffer source, Consumer<@Nullable TransportException> onEnd) {
    this.site = site;
    this.copy = copy;
    this.source = source;
    this.onEnd = onEnd;
  }

  void advance() {
    for (;
        open < WINDOW && next < copy.of.blocks() && failure == null && !copy.isClosed();
        open++) {
      int block = next++;
      site.get(
          copy.slice(source, block),
          read -> {
            copy.setChecksum(block, read.checksum());
            read.discard();
            copy.add(block);
            open--;
            advance();
          },
          why -> {
            failure = why;
            open--;
            advance();
          });
    }
    if (open == 0) {
      onEnd.accept(failure);
    }
  }
}
