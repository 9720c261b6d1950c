package dev.remora.internal.tcp.frames;

import dev.remora.internal.transport.spi.Channel;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import org.jspecify.annotations.Nullable;

/**
 * One end of a channel on a byte stream. Each frame is a big-endian length of four bytes and then
 * that many bytes. The methods are those of {@link Channel}.
 *
 * <p>Both buffers start small and grow with the traffic, so a quiet direction costs 4 KiB.
 */
public final class ChannelFrames {
  public static final int MAX_FRAME_BYTES = 64 << 10;

  private static final int PREFIX_BYTES = Integer.BYTES;

  private final ByteStream stream;

  /** The bytes between position and limit are committed and not written yet. */
  private final Buffer out = new Buffer();

  /** The bytes between position and limit have been read and not handed over yet. */
  private final Buffer in = new Buffer();

  private int claimedBytes;

  /** The size of the last claim if it found no room, and else zero. */
  private int refusedBytes;

  private @Nullable IOException writeFailure;

  public ChannelFrames(ByteStream stream) {
    this.stream = stream;
  }

  public long claim(int bytes) {
    if (writeFailure != null || !hasRoomFor(bytes)) {
      refusedBytes = bytes;
      return Channel.NO_ROOM;
    }
    refusedBytes = 0;
    claimedBytes = bytes;
    out.reserve(PREFIX_BYTES + bytes);
    return (long) out.bytes.limit() + PREFIX_BYTES;
  }

  private boolean hasRoomFor(int bytes) {
    return out.bytes.remaining() + PREFIX_BYTES + bytes <= Buffer.MAX_BYTES;
  }

  public MemorySegment sendBuffer() {
    return out.memory;
  }

  public void commit() {
    int start = out.bytes.limit();
    out.bytes.limit(start + PREFIX_BYTES + claimedBytes).putInt(start, claimedBytes);
  }

  /** Returns whether bytes were written. {@link #progress} reports a failure. */
  public boolean flush() {
    int before = out.bytes.position();
    if (writeFailure == null && hasUnsent()) {
      try {
        stream.write(out.alone);
      } catch (IOException e) {
        writeFailure = e;
      }
    }
    return out.bytes.position() != before;
  }

  private boolean hasUnsent() {
    return out.bytes.hasRemaining() || stream.hasUnsent();
  }

  /** The socket events to wait for once {@link #progress} has returned zero. */
  public int interest() {
    return (stream.canRead() ? SelectionKey.OP_READ : 0)
        | (hasUnsent() ? SelectionKey.OP_WRITE : 0);
  }

  /** Throws when the connection has ended, after all frames that came before the end. */
  public int progress(Channel.Frames frames) throws IOException {
    int interestBefore = interest();
    int count = flush() ? 1 : 0;
    if (read()) {
      count += 1 + handOver(frames);
    } else if (writeFailure != null) {
      throw writeFailure;
    }
    if (refusedBytes > 0 && hasRoomFor(refusedBytes)) {
      refusedBytes = 0;
      count++;
    }
    // A read can make TLS write a key update. An owner that has armed the channel must arm again.
    return interest() == interestBefore ? count : count + 1;
  }

  private boolean read() throws IOException {
    // What is left is less than one frame. A buffer that the last read filled is too small.
    boolean filled = in.bytes.limit() == in.bytes.capacity();
    if (filled && in.bytes.capacity() < Buffer.MAX_BYTES) {
      in.grow();
    }
    // At full size, a read always has room for the rest of the longest frame.
    in.reserve(in.bytes.capacity() == Buffer.MAX_BYTES ? MAX_FRAME_BYTES : 1);
    ByteBuffer bytes = in.bytes;
    int start = bytes.position();
    int end = bytes.limit();
    bytes.limit(bytes.capacity()).position(end);
    try {
      stream.read(in.alone);
    } finally {
      bytes.limit(bytes.position()).position(start);
    }
    return bytes.limit() > end;
  }

  private int handOver(Channel.Frames frames) throws ProtocolException {
    ByteBuffer bytes = in.bytes;
    int count = 0;
    for (; bytes.remaining() >= PREFIX_BYTES; count++) {
      int length = bytes.getInt(bytes.position());
      if (length < 1 || length > MAX_FRAME_BYTES) {
        throw new ProtocolException("the peer has sent a frame of " + length + " bytes");
      }
      if (bytes.remaining() < PREFIX_BYTES + length) {
        break;
      }
      int body = bytes.position() + PREFIX_BYTES;
      bytes.position(body + length);
      frames.onFrame(in.memory, body, length);
    }
    return count;
  }

  /** Native memory whose content lies between the position and the limit of {@link #bytes}. */
  private static final class Buffer {
    static final int FIRST_BYTES = 4 << 10;
    static final int MAX_BYTES = 256 << 10;

    ByteBuffer bytes = ByteBuffer.allocateDirect(FIRST_BYTES);
    MemorySegment memory = MemorySegment.ofBuffer(bytes);
    final ByteBuffer[] alone = {bytes};

    Buffer() {
      bytes.limit(0);
    }

    /** Makes that many bytes free behind the content. Both together fit in {@link #MAX_BYTES}. */
    void reserve(int count) {
      while (bytes.remaining() + count > bytes.capacity()) {
        grow();
      }
      if (!bytes.hasRemaining()) {
        bytes.limit(0);
      } else if (bytes.limit() + count > bytes.capacity()) {
        bytes.compact().flip();
      }
    }

    void grow() {
      ByteBuffer larger = ByteBuffer.allocateDirect(4 * bytes.capacity());
      memory = MemorySegment.ofBuffer(larger);
      bytes = larger.put(bytes).flip();
      alone[0] = bytes;
    }
  }
}
