package dev.remora.internal.tcp.io;

import dev.remora.internal.tcp.frames.ByteStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** An unencrypted socket. */
public record PlainStream(SocketChannel socket) implements ByteStream {
  @Override
  public void read(ByteBuffer[] buffers) throws IOException {
    if ((buffers.length == 1 ? socket.read(buffers[0]) : socket.read(buffers)) < 0) {
      throw new EOFException("the peer closed the connection");
    }
  }

  @Override
  public void write(ByteBuffer[] buffers) throws IOException {
    if (buffers.length == 1) {
      socket.write(buffers[0]);
    } else {
      socket.write(buffers);
    }
  }
}
