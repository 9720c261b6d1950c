package dev.remora.internal.shm;

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.remora.internal.transport.memory.MemoryFaults;
import java.io.IOException;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.invoke.VarHandle;
import java.util.OptionalInt;

/**
 * One mapping of the file through which a sender streams messages to an inbox. Each connection has
 * a new file, so a sender that wakes up late can write to nothing that is in use.
 *
 * <p>A message is a header and a payload, padded so that no header wraps around. Positions count
 * the bytes of the stream, and never wrap.
 */
final class Ring {
  static final int CAPACITY = 256 << 10;

  static final StructLayout MESSAGE =
      MemoryLayout.structLayout(
          JAVA_INT.withName("length"),
          JAVA_INT.withName("hasImmediate"),
          JAVA_INT.withName("immediate"),
          MemoryLayout.paddingLayout(4));

  static final long HEADER_BYTES = MESSAGE.byteSize();

  /** A cache line for the sender to write, one for the owner, and one that both mostly read. */
  static final StructLayout LAYOUT =
      MemoryLayout.structLayout(
          JAVA_LONG.withName("written"),
          MemoryLayout.paddingLayout(56),
          JAVA_LONG.withName("consumed"),
          JAVA_LONG.withName("delivered"),
          MemoryLayout.paddingLayout(48),
          JAVA_INT.withName("senderSleeps"),
          JAVA_INT.withName("ownerSleeps"),
          JAVA_INT.withName("hungUp"),
          MemoryLayout.paddingLayout(52),
          MemoryLayout.sequenceLayout(CAPACITY, JAVA_BYTE).withName("data"));

  private static final VarHandle WRITTEN = LAYOUT.varHandle(groupElement("written"));
  private static final VarHandle CONSUMED = LAYOUT.varHandle(groupElement("consumed"));
  private static final VarHandle DELIVERED = LAYOUT.varHandle(groupElement("delivered"));
  private static final VarHandle SENDER_SLEEPS = LAYOUT.varHandle(groupElement("senderSleeps"));
  private static final VarHandle OWNER_SLEEPS = LAYOUT.varHandle(groupElement("ownerSleeps"));
  private static final VarHandle HUNG_UP = LAYOUT.varHandle(groupElement("hungUp"));
  private static final VarHandle LENGTH = MESSAGE.varHandle(groupElement("length"));
  private static final VarHandle HAS_IMMEDIATE = MESSAGE.varHandle(groupElement("hasImmediate"));
  private static final VarHandle IMMEDIATE = MESSAGE.varHandle(groupElement("immediate"));

  /** In {@code hungUp}: which side has ended the connection. */
  private static final int BY_SENDER = 1;

  private static final int BY_BAD_RECEIVE = 2;

  private final MemorySegment memory;
  private final MemorySegment data;

  private Ring(MemFile file) throws IOException {
    memory = file.map(0, LAYOUT.byteSize());
    data = memory.asSlice(LAYOUT.byteOffset(groupElement("data")));
  }

  static Ring create(MemFile file) throws IOException {
    file.growTo(LAYOUT.byteSize());
    return new Ring(file);
  }

  static Ring mapOf(InboxAnswer answer) throws IOException {
    int pid = answer.lane().owner().pid();
    try (MemFile file =
        MemFile.openOf(pid, answer.ringFd(), MemFile.Kind.RING, answer.ringNonce())) {
      return new Ring(file);
    }
  }

  static long padded(long bytes) {
    return (bytes + HEADER_BYTES - 1) & -HEADER_BYTES;
  }

  void unmap() {
    Libc.munmap(memory);
  }

  // The sender's side.

  void putHeader(long position, int length, OptionalInt immediate) {
    long at = indexOf(position);
    LENGTH.set(data, at, length);
    HAS_IMMEDIATE.set(data, at, immediate.isPresent() ? 1 : 0);
    IMMEDIATE.set(data, at, immediate.orElse(0));
  }

  void put(long position, MemorySegment from, long offset, long length) {
    long at = indexOf(position);
    long first = Math.min(length, CAPACITY - at);
    MemorySegment.copy(from, offset, data, at, first);
    if (first < length) {
      MemorySegment.copy(from, offset + first, data, 0, length - first);
    }
    MemoryFaults.throwPending();
  }

  /** Publishes the stream up to a position. True if the owner sleeps, and must be woken. */
  boolean setWritten(long position) {
    WRITTEN.setVolatile(memory, 0L, position);
    return (int) OWNER_SLEEPS.getVolatile(memory, 0L) != 0
        && OWNER_SLEEPS.compareAndSet(memory, 0L, 1, 0);
  }

  long consumed() {
    return (long) CONSUMED.getVolatile(memory, 0L);
  }

  /** How many messages have been delivered. */
  long delivered() {
    return (long) DELIVERED.getVolatile(memory, 0L);
  }

  void setSenderSleeps() {
    SENDER_SLEEPS.setVolatile(memory, 0L, 1);
  }

  void hangUp() {
    HUNG_UP.setVolatile(memory, 0L, BY_SENDER);
  }

  /** Whether the owner has stopped at the first undelivered message, whose receive is unusable. */
  boolean metBadReceive() {
    return (int) HUNG_UP.getVolatile(memory, 0L) == BY_BAD_RECEIVE;
  }

  // The owner's side.

  long written() {
    return (long) WRITTEN.getVolatile(memory, 0L);
  }

  int lengthAt(long position) {
    return (int) LENGTH.get(data, indexOf(position));
  }

  OptionalInt immediateAt(long position) {
    long at = indexOf(position);
    return (int) HAS_IMMEDIATE.get(data, at) == 0
        ? OptionalInt.empty()
        : OptionalInt.of((int) IMMEDIATE.get(data, at));
  }

  void get(long position, MemorySegment to, long offset, long length) {
    long at = indexOf(position);
    long first = Math.min(length, CAPACITY - at);
    MemorySegment.copy(data, at, to, offset, first);
    if (first < length) {
      MemorySegment.copy(data, 0, to, offset + first, length - first);
    }
    MemoryFaults.throwPending();
  }

  /** Publishes the owner's progress. True if the sender sleeps, and must be woken. */
  boolean setConsumed(long position, long messages) {
    DELIVERED.setVolatile(memory, 0L, messages);
    CONSUMED.setVolatile(memory, 0L, position);
    return (int) SENDER_SLEEPS.getVolatile(memory, 0L) != 0
        && SENDER_SLEEPS.compareAndSet(memory, 0L, 1, 0);
  }

  void setOwnerSleeps() {
    OWNER_SLEEPS.setVolatile(memory, 0L, 1);
  }

  void setBadReceive() {
    HUNG_UP.setVolatile(memory, 0L, BY_BAD_RECEIVE);
  }

  boolean hasHungUp() {
    return (int) HUNG_UP.getVolatile(memory, 0L) != 0;
  }

  private static long indexOf(long position) {
    return position & (CAPACITY - 1);
  }
}
