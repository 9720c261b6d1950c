package dev.remora.internal.transport.message;

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;

import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * The header of a frame on a channel, little-endian. A {@code SEND} or {@code DATA} frame's bytes
 * follow it.
 */
record Frame(MemorySegment buffer, long offset) {
  /** Announces a message of {@code size} bytes. If it is eager, its bytes follow unasked. */
  static final int SEND = 1;

  /** More bytes of a message, from position {@code size} on. */
  static final int DATA = 2;

  /** The sender takes a message back, unless it has been delivered. */
  static final int WITHDRAW = 3;

  /** The message has a receive now, and its sender must send all of its bytes. */
  static final int PULL = 4;

  /** Ends a message. {@code value} is a {@link Verdict}, and {@code size} the sender's credit. */
  static final int ACK = 5;

  static final int EAGER = 1;
  static final int HAS_IMMEDIATE = 2;

  /** The messages to one inbox that a sender may have announced without their {@code ACK}. */
  static final int WINDOW = 256;

  /**
   * A message up to this size is always eager. The receiver keeps its bytes until it has a receive.
   */
  static final int SMALL_BYTES = 256;

  private static final ValueLayout INT =
      ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
  private static final ValueLayout LONG =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
  private static final StructLayout LAYOUT =
      MemoryLayout.structLayout(
          INT.withName("kind"),
          INT.withName("flags"),
          LONG.withName("inbox"),
          LONG.withName("id"),
          INT.withName("size"),
          INT.withName("value"));

  static final int BYTES = (int) LAYOUT.byteSize();

  private static final VarHandle KIND = LAYOUT.varHandle(groupElement("kind"));
  private static final VarHandle FLAGS = LAYOUT.varHandle(groupElement("flags"));
  private static final VarHandle INBOX = LAYOUT.varHandle(groupElement("inbox"));
  private static final VarHandle ID = LAYOUT.varHandle(groupElement("id"));
  private static final VarHandle SIZE = LAYOUT.varHandle(groupElement("size"));
  private static final VarHandle VALUE = LAYOUT.varHandle(groupElement("value"));

  void set(int kind, int flags, long inbox, long id, int size, int value) {
    KIND.set(buffer, offset, kind);
    FLAGS.set(buffer, offset, flags);
    INBOX.set(buffer, offset, inbox);
    ID.set(buffer, offset, id);
    SIZE.set(buffer, offset, size);
    VALUE.set(buffer, offset, value);
  }

  int kind() {
    return (int) KIND.get(buffer, offset);
  }

  boolean has(int flag) {
    return ((int) FLAGS.get(buffer, offset) & flag) != 0;
  }

  long inbox() {
    return (long) INBOX.get(buffer, offset);
  }

  long id() {
    return (long) ID.get(buffer, offset);
  }

  int size() {
    return (int) SIZE.get(buffer, offset);
  }

  /** A message's immediate, or a verdict. */
  int value() {
    return (int) VALUE.get(buffer, offset);
  }

  long bodyOffset() {
    return offset + BYTES;
  }
}
