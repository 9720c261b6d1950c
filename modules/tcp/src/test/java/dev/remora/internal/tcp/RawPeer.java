package dev.remora.internal.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.tcp.connect.ConnectionInfo;
import dev.remora.internal.tcp.connect.Offer;
import dev.remora.internal.tcp.frames.Frames;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.spi.ChunkStatus;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;

/** A peer of a device under test that writes the protocol by hand, rightly or wrongly. */
final class RawPeer implements AutoCloseable {
  private final Socket socket;

  RawPeer(ConnectionInfo info) throws IOException {
    socket = new Socket(info.host(), info.port());
    socket.setSoTimeout(30_000);
  }

  static ConnectionInfo infoOf(TestNode node) {
    return ConnectionInfo.fromBytes(
        node.device().accept(new Offer(false, false).toBytes()).answer());
  }

  static RawPeer proven(ConnectionInfo info) throws IOException {
    RawPeer peer = new RawPeer(info);
    peer.prove(info);
    return peer;
  }

  static byte[] request(int opcode, int slot, long key, long offset, int length) {
    return ByteBuffer.allocate(Frames.REQUEST_BYTES)
        .putInt(opcode)
        .putInt(slot)
        .putLong(key)
        .putLong(offset)
        .putInt(length)
        .array();
  }

  void prove(ConnectionInfo info) throws IOException {
    send(info.preamble().array());
    send(ConnectionInfo.bytesOf(info.password()).array());
    assertThat(ConnectionInfo.get(read(ConnectionInfo.SECRET_BYTES))).isEqualTo(info.proof());
  }

  void send(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
  }

  ByteBuffer read(int count) throws IOException {
    return ByteBuffer.wrap(socket.getInputStream().readNBytes(count));
  }

  void expect(ChunkStatus status, boolean touched) throws IOException {
    ByteBuffer reply = read(Frames.REPLY_BYTES);
    assertThat(Frames.statusOf(reply.getInt())).isEqualTo(status);
    assertThat(reply.getInt()).isEqualTo(touched ? 1 : 0);
  }

  void expectClosed() throws IOException {
    try {
      assertThat(socket.getInputStream().read()).isEqualTo(-1);
    } catch (SocketException reset) {
      assertThat(reset).hasMessageContaining("reset");
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
