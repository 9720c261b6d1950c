package dev.remora.internal.tcp.connect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.tcp.frames.Frames;
import dev.remora.internal.tcp.io.Reactor;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.PassiveEnd;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A link that one reactor admits and another serves, while either of them is held up. */
class MovedLinkTest {
  private final CompletableFuture<Boolean> resume = new CompletableFuture<>();
  private Reactor listening;
  private Reactor serving;
  private PassiveEnd end;
  private Socket peer;

  @BeforeEach
  void open() throws IOException {
    listening = new Reactor(Duration.ZERO);
    serving = new Reactor(Duration.ZERO);
    String host = "127.0.0.1";
    var settings =
        new TcpSettings(host, 0, host, 0, Duration.ofMinutes(1), 4, 1 << 20, Duration.ZERO, null);
    var listener = new Listener(listening, settings, host);
    listening.start();
    serving.start();
    end =
        new Door(listener, null, new RailAnswer(2, 0), () -> serving).acceptLink(new GrantTable());
    peer = new Socket(host, listener.port());
    peer.setSoTimeout(30_000);
  }

  @AfterEach
  void close() throws IOException {
    resume.complete(true);
    peer.close();
    listening.close();
    serving.close();
  }

  private void prove() throws IOException {
    ConnectionInfo info = ConnectionInfo.fromBytes(end.answer());
    peer.getOutputStream().write(info.preamble().array());
    peer.getOutputStream().write(ConnectionInfo.bytesOf(info.password()).array());
    assertThat(ConnectionInfo.get(read(ConnectionInfo.SECRET_BYTES))).isEqualTo(info.proof());
  }

  private ByteBuffer read(int count) throws IOException {
    return ByteBuffer.wrap(peer.getInputStream().readNBytes(count));
  }

  private void assertServed() throws IOException {
    peer.getOutputStream()
        .write(ByteBuffer.allocate(Frames.REQUEST_BYTES).putInt(Frames.WRITE).array());
    assertThat(Frames.statusOf(read(Frames.REPLY_BYTES).getInt())).isEqualTo(ChunkStatus.STALE);
  }

  /** Returns once the reactor has run its earlier tasks, and stands still. */
  private void hold(Reactor reactor) {
    var held = new CompletableFuture<Boolean>();
    reactor.execute(
        () -> {
          held.complete(true);
          resume.join();
        });
    held.join();
  }

  private void assertReleaseWaitsForTheServer() throws IOException {
    end.tryRelease();
    hold(listening);
    assertThat(end.tryRelease()).isFalse();
    resume.complete(true);
    TestNode.release(end);
    assertThat(peer.getInputStream().read()).isEqualTo(-1);
  }

  @Test
  void isServedWhileTheListenersThreadIsBusy() throws IOException {
    prove();
    hold(listening);
    assertServed();
  }

  @Test
  void releaseWaitsForTheThreadThatServes() throws IOException {
    prove();
    assertServed();
    hold(serving);
    assertReleaseWaitsForTheServer();
  }

  @Test
  void releaseDuringTheMoveClosesTheSocket() throws IOException {
    hold(serving);
    prove();
    assertReleaseWaitsForTheServer();
  }

  @Test
  void moveToAStoppedThreadClosesTheSocket() throws IOException {
    serving.close();
    prove();
    assertThat(peer.getInputStream().read()).isEqualTo(-1);
    TestNode.release(end);
  }
}
