package dev.remora.internal.transport.local;

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.invoke.VarHandle;

/**
 * One direction of a {@link RingChannel}, in memory that both ends see. A frame is its length and
 * its bytes, padded to 8 bytes, and never wraps around. Positions count bytes, and only grow.
 */
public record FrameRing(MemorySegment memory) {
  static final int CAPACITY = 256 << 10;
  static final int HEADER_BYTES = 8;

  /** In place of a length: the next frame is at the start of the ring. */
  static final int SKIP = -1;

  /** A cache line for the writer to change, one for the reader, and one that both mostly read. */
  public static final StructLayout LAYOUT =
      MemoryLayout.structLayout(
          JAVA_LONG.withName("written"),
          MemoryLayout.paddingLayout(56),
          JAVA_LONG.withName("consumed"),
          MemoryLayout.paddingLayout(56),
          JAVA_INT.withName("readerSleeps"),
          JAVA_INT.withName("writerSleeps"),
          JAVA_INT.withName("writerClosed"),
          MemoryLayout.paddingLayout(52),
          MemoryLayout.sequenceLayout(CAPACITY, JAVA_BYTE).withName("data"));

  private static final long DATA = LAYOUT.byteOffset(groupElement("data"));
  private static final VarHandle WRITTEN = LAYOUT.varHandle(groupElement("written"));
  private static final VarHandle CONSUMED = LAYOUT.varHandle(groupElement("consumed"));
  private static final VarHandle READER_SLEEPS = LAYOUT.varHandle(groupElement("readerSleeps"));
  private static final VarHandle WRITER_SLEEPS = LAYOUT.varHandle(groupElement("writerSleeps"));
  private static final VarHandle WRITER_CLOSED = LAYOUT.varHandle(groupElement("writerClosed"));

  /** The bytes that a frame of that length takes in the ring. */
  static int footprint(int length) {
    return HEADER_BYTES + ((length + HEADER_BYTES - 1) & -HEADER_BYTES);
  }

  static int bytesToEnd(long position) {
    return CAPACITY - (int) (position & (CAPACITY - 1));
  }

  /** Where in {@link #memory} the bytes of the frame at a position start. */
  static long bodyOffset(long position) {
    return DATA + (position & (CAPACITY - 1)) + HEADER_BYTES;
  }

  int lengthAt(long position) {
    return memory.get(JAVA_INT, bodyOffset(position) - HEADER_BYTES);
  }

  void setLengthAt(long position, int length) {
    memory.set(JAVA_INT, bodyOffset(position) - HEADER_BYTES, length);
  }

  long written() {
    return (long) WRITTEN.getVolatile(memory, 0L);
  }

  /** Returns true if the reader sleeps, and must be woken. */
  boolean setWritten(long position) {
    WRITTEN.setVolatile(memory, 0L, position);
    return (int) READER_SLEEPS.getVolatile(memory, 0L) != 0
        && READER_SLEEPS.compareAndSet(memory, 0L, 1, 0);
  }

  long consumed() {
    return (long) CONSUMED.getVolatile(memory, 0L);
  }

  /** Returns true if the writer sleeps for lack of room, and must be woken. */
  boolean setConsumed(long position) {
    CONSUMED.setVolatile(memory, 0L, position);
    return (int) WRITER_SLEEPS.getVolatile(memory, 0L) != 0
        && WRITER_SLEEPS.compareAndSet(memory, 0L, 1, 0);
  }

  void setReaderSleeps() {
    READER_SLEEPS.setVolatile(memory, 0L, 1);
  }

  void setWriterSleeps() {
    WRITER_SLEEPS.setVolatile(memory, 0L, 1);
  }

  void setWriterClosed() {
    WRITER_CLOSED.setVolatile(memory, 0L, 1);
  }

  boolean isWriterClosed() {
    return (int) WRITER_CLOSED.getVolatile(memory, 0L) != 0;
  }
}
