package dev.remora.internal.memory;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.lang.foreign.MemorySegment;

/** Says which segments can be registered. */
final class Segments {
  private static final Thread ANOTHER_THREAD = Thread.ofVirtual().unstarted(() -> {});

  private Segments() {}

  static void checkRegistrable(MemorySegment segment) {
    if (!segment.isNative()) {
      throw refusal(
          segment, "is on the Java heap, where it can move; copy it to an allocated region");
    }
    if (!segment.isAccessibleBy(ANOTHER_THREAD)) {
      throw refusal(segment, "is confined to one thread; take it from Arena.ofShared()");
    }
    if (!segment.scope().isAlive()) {
      throw refusal(segment, "has been closed or released");
    }
    if (segment.address() == 0 && segment.byteSize() > 0) {
      throw refusal(segment, "is at address 0");
    }
  }

  static TransportException refusal(MemorySegment segment, String why) {
    return new TransportException(
        Fault.INVALID, "cannot register a segment of " + segment.byteSize() + " bytes that " + why);
  }
}
