package dev.remora.internal.remoting.lane;

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;

import dev.remora.internal.transport.spi.Channel;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/** The header of a frame on a lane, little-endian. Each kind uses the fields up to its length. */
record Frame(MemorySegment buffer, long offset) {
  /** The first frame. {@code value} is the session. */
  static final byte HELLO = 1;

  /** Asks for an {@link #ACK}. */
  static final byte PING = 2;

  /** Some bytes of a name, which the next {@link #NAME} frame ends. */
  static final byte NAME_PART = 3;

  /** Puts a name in a slot of the table {@code index}. */
  static final byte NAME = 4;

  /** Starts a message on the stream {@code index}. Its metadata and its payload follow. */
  static final byte MESSAGE = 5;

  /** As {@link #MESSAGE}, for a payload that its serializer wrote to a {@code ByteBuffer}. */
  static final byte BUFFERED_MESSAGE = 6;

  /** More bytes of the message on the stream {@code index}. */
  static final byte DATA = 7;

  /** From the receiver: all messages up to number {@code value} have been delivered. */
  static final byte ACK = 8;

  /** From the receiver: the huge message on the stream {@code index} has its memory. */
  static final byte READY = 9;

  /**
   * The next {@code value} bytes of the payload on the stream {@code index} are in the sender's
   * memory. Their handle follows.
   */
  static final byte PIECE = 10;

  /** From the receiver: it has the oldest unanswered piece of the stream {@code index}. */
  static final byte TAKEN = 11;

  /** In place of {@link #TAKEN}: that piece and all later bytes must come as {@link #DATA}. */
  static final byte MISSED = 12;

  /** The messages that may be partly written at once. */
  static final int STREAMS = 9;

  /** A larger payload takes turns with other recipients' messages. */
  static final int LARGE_BYTES = 256 << 10;

  /** A larger payload waits for {@link #READY}, because its memory takes milliseconds to get. */
  static final int HUGE_BYTES = 8 << 20;

  /** The most bytes of a {@link #PIECE}. Only a larger payload is worth the round trips. */
  static final int PIECE_BYTES = 2 << 20;

  /** The most unanswered pieces of a stream, which bounds the pinned memory of both ends. */
  static final int OPEN_PIECES = 4;

  /** The key of a message that may be for any actor, and so keeps its place among all others. */
  static final int ANY_KEY = 0;

  static final int RECIPIENTS = 0;
  static final int SENDERS = 1;
  static final int MANIFESTS = 2;
  static final int TABLES = 3;
  static final int SLOTS = 1024;

  /** In place of a sender's slot. */
  static final int NO_SLOT = -1;

  private static final ValueLayout.OfByte BYTE = ValueLayout.JAVA_BYTE;
  private static final ValueLayout.OfShort SHORT =
      ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
  private static final ValueLayout.OfInt INT =
      ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
  private static final ValueLayout.OfLong LONG =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

  private static final StructLayout CONTROL =
      MemoryLayout.structLayout(
          BYTE.withName("kind"), BYTE.withName("index"), LONG.withName("value"));
  private static final StructLayout START =
      MemoryLayout.structLayout(
          BYTE.withName("kind"),
          BYTE.withName("index"),
          SHORT.withName("slot"),
          SHORT.withName("sender"),
          SHORT.withName("manifest"),
          INT.withName("serializer"),
          INT.withName("key"),
          INT.withName("metadataBytes"),
          INT.withName("payloadBytes"));

  static final int CONTROL_BYTES = (int) CONTROL.byteSize();
  static final int MESSAGE_BYTES = (int) START.byteSize();

  private static final long KIND = offsetOf("kind");
  private static final long INDEX = offsetOf("index");
  private static final long SLOT = offsetOf("slot");
  private static final long SENDER = offsetOf("sender");
  private static final long MANIFEST = offsetOf("manifest");
  private static final long SERIALIZER = offsetOf("serializer");
  private static final long KEY = offsetOf("key");
  private static final long METADATA_BYTES = offsetOf("metadataBytes");
  private static final long PAYLOAD_BYTES = offsetOf("payloadBytes");
  private static final long VALUE = CONTROL.byteOffset(groupElement("value"));

  static final int DATA_BYTES = (int) SLOT;
  static final int NAME_BYTES = (int) SENDER;

  /** Commits a frame that has no body. Returns false if the channel has no room. */
  static boolean tryWriteControl(Channel channel, byte kind, int index, long value) {
    long at = channel.claim(CONTROL_BYTES);
    if (at == Channel.NO_ROOM) {
      return false;
    }
    var frame = new Frame(channel.sendBuffer(), at);
    frame.setKind(kind, index);
    frame.setValue(value);
    channel.commit();
    return true;
  }

  void setKind(byte kind, int index) {
    buffer.set(BYTE, offset + KIND, kind);
    buffer.set(BYTE, offset + INDEX, (byte) index);
  }

  void setValue(long value) {
    buffer.set(LONG, offset + VALUE, value);
  }

  void setSlot(int slot) {
    buffer.set(SHORT, offset + SLOT, (short) slot);
  }

  void setMessage(Outgoing message, int recipient, int sender, int manifest, int metadataBytes) {
    setSlot(recipient);
    buffer.set(SHORT, offset + SENDER, (short) sender);
    buffer.set(SHORT, offset + MANIFEST, (short) manifest);
    buffer.set(INT, offset + SERIALIZER, message.payload.serializer());
    buffer.set(INT, offset + KEY, message.key);
    buffer.set(INT, offset + METADATA_BYTES, metadataBytes);
    buffer.set(INT, offset + PAYLOAD_BYTES, message.size());
  }

  byte kind() {
    return buffer.get(BYTE, offset + KIND);
  }

  int index() {
    return buffer.get(BYTE, offset + INDEX);
  }

  long value() {
    return buffer.get(LONG, offset + VALUE);
  }

  /** A name's slot, or that of a message's recipient. */
  int slot() {
    return buffer.get(SHORT, offset + SLOT);
  }

  int sender() {
    return buffer.get(SHORT, offset + SENDER);
  }

  int manifest() {
    return buffer.get(SHORT, offset + MANIFEST);
  }

  int serializer() {
    return buffer.get(INT, offset + SERIALIZER);
  }

  int key() {
    return buffer.get(INT, offset + KEY);
  }

  int metadataBytes() {
    return buffer.get(INT, offset + METADATA_BYTES);
  }

  int payloadBytes() {
    return buffer.get(INT, offset + PAYLOAD_BYTES);
  }

  private static long offsetOf(String field) {
    return START.byteOffset(groupElement(field));
  }
}
