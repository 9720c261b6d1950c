package dev.remora.internal.tcp;

import dev.remora.internal.tcp.frames.ByteStream;
import java.nio.ByteBuffer;
import java.util.function.IntSupplier;

/** One end of a connection in memory, which moves only as many bytes a call as it is told. */
final class Pipe implements ByteStream {
  final ByteBuffer incoming;
  final ByteBuffer outgoing;
  int writes;

  private final IntSupplier bytesPerCall;

  /** Both buffers are kept ready for {@code put}. */
  Pipe(ByteBuffer incoming, ByteBuffer outgoing, IntSupplier bytesPerCall) {
    this.incoming = incoming;
    this.outgoing = outgoing;
    this.bytesPerCall = bytesPerCall;
  }

  Pipe otherEnd() {
    return new Pipe(/* incoming= */ outgoing, /* outgoing= */ incoming, bytesPerCall);
  }

  @Override
  public void read(ByteBuffer[] buffers) {
    int allowed = bytesPerCall.getAsInt();
    incoming.flip();
    for (ByteBuffer buffer : buffers) {
      allowed -= move(incoming, buffer, allowed);
    }
    incoming.compact();
  }

  @Override
  public void write(ByteBuffer[] buffers) {
    writes++;
    int allowed = bytesPerCall.getAsInt();
    for (ByteBuffer buffer : buffers) {
      allowed -= move(buffer, outgoing, allowed);
    }
  }

  private static int move(ByteBuffer from, ByteBuffer to, int most) {
    int count = Math.min(most, Math.min(from.remaining(), to.remaining()));
    to.put(from.slice(from.position(), count));
    from.position(from.position() + count);
    return count;
  }
}
