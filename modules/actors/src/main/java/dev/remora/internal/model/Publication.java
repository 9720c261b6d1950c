package dev.remora.internal.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;

/**
 * The content of an {@code RdmaPublication}. A broadcast has one too, which no user sees.
 *
 * @param id random; whoever knows it can fetch and withdraw the publication
 */
public record Publication(NodeId publisher, long id, long size, int blockBytes) {
  /**
   * A block's time is lost at each hop, so there should be many. Each also costs a few messages.
   */
  private static final int WANTED_BLOCKS = 1024;

  private static final int SMALLEST_BLOCK_BYTES = 128 << 10;
  private static final int LARGEST_BLOCK_BYTES = 4 << 20;
  private static final int MOST_BLOCKS = 1 << 22;
  public static final long MAX_BYTES = (long) MOST_BLOCKS * LARGEST_BLOCK_BYTES;

  private static final int FIXED_BYTES = 21;
  private static final int MOST_FORMAT_BYTES = 4096;

  public Publication {
    if (size < 0 || blockBytes <= 0 || Math.ceilDiv(size, blockBytes) > MOST_BLOCKS) {
      throw new IllegalArgumentException(
          "no publication has %d bytes in blocks of %d".formatted(size, blockBytes));
    }
  }

  public static Publication of(NodeId publisher, long id, long size) {
    return new Publication(
        publisher,
        id,
        size,
        Math.clamp(
            Long.highestOneBit(size / WANTED_BLOCKS), SMALLEST_BLOCK_BYTES, LARGEST_BLOCK_BYTES));
  }

  /**
   * Reads version (1), id (8), size (8), block size (4), the publisher, any later fields, and a
   * CRC-32C (4).
   */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static Publication fromBytes(byte[] bytes) {
    try {
      if (bytes.length < FIXED_BYTES || bytes.length > MOST_FORMAT_BYTES) {
        throw new IllegalArgumentException(
            "a publication has " + FIXED_BYTES + " to " + MOST_FORMAT_BYTES);
      }
      ByteBuffer in = Checksummed.open(bytes);
      FormatVersion.check("publication", Byte.toUnsignedInt(in.get()));
      long id = in.getLong();
      long size = in.getLong();
      int blockBytes = in.getInt();
      return new Publication(NodeId.read(in), id, size, blockBytes);
    } catch (BufferUnderflowException | IllegalArgumentException e) {
      throw Checksummed.refusal("RdmaPublication", bytes, e);
    }
  }

  @JsonValue
  public byte[] toBytes() {
    byte[] node = publisher.toBytes();
    return Checksummed.close(
        ByteBuffer.allocate(FIXED_BYTES + node.length + Integer.BYTES)
            .put((byte) FormatVersion.CURRENT)
            .putLong(id)
            .putLong(size)
            .putInt(blockBytes)
            .put(node));
  }

  public int blocks() {
    return (int) Math.ceilDiv(size, blockBytes);
  }

  public long offsetOf(int block) {
    return (long) block * blockBytes;
  }

  public long bytesOf(int block) {
    return Math.min(blockBytes, size - offsetOf(block));
  }

  @Override
  public String toString() {
    return "RdmaPublication(%d bytes of %s)".formatted(size, publisher);
  }
}
