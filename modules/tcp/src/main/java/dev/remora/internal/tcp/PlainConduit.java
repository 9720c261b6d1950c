package dev.remora.internal.tcp;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** A socket as it is. */
record PlainConduit(SocketChannel socket) implements Conduit {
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
