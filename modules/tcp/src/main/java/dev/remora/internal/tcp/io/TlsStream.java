package dev.remora.internal.tcp.io;

import dev.remora.internal.tcp.frames.ByteStream;
import dev.remora.internal.transport.memory.MemoryFaults;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.security.GeneralSecurityException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import tlschannel.ClientTlsChannel;
import tlschannel.HeapBufferAllocator;
import tlschannel.NeedsReadException;
import tlschannel.NeedsWriteException;
import tlschannel.ServerTlsChannel;
import tlschannel.TlsChannel;
import tlschannel.TlsChannelBuilder;

/** TLS over a socket. It holds only heap memory, so closing the socket frees it. */
public final class TlsStream implements ByteStream {
  private final Tls tls;
  private final boolean asClient;
  private final String host;
  private final SSLEngine engine;
  private final TlsSocket socket;
  private final TlsChannel channel;
  private boolean unsent;
  private boolean readWaitsForWrite;

  TlsStream(SocketChannel plain, Tls tls, boolean asClient, String host, int port)
      throws IOException {
    this.tls = tls;
    this.socket = new TlsSocket(plain);
    this.asClient = asClient;
    this.host = host;
    SSLEngine made = tls.newEngine(asClient, host, port);
    engine = made;
    channel =
        asClient
            ? tuned(ClientTlsChannel.newBuilder(socket, made)).build()
            : tuned(ServerTlsChannel.newBuilder(socket, placeholder()))
                .withEngineFactory(_ -> made)
                .build();
  }

  private static <B extends TlsChannelBuilder<B>> B tuned(B builder) {
    return builder
        .withReleaseBuffers(false)
        .withEncryptedBufferAllocator(new HeapBufferAllocator());
  }

  /** The library's builder requires a context, which it never uses because the engine is given. */
  private static SSLContext placeholder() throws SSLException {
    try {
      return SSLContext.getInstance("TLS");
    } catch (GeneralSecurityException e) {
      throw new SSLException(e);
    }
  }

  @Override
  public void read(ByteBuffer[] buffers) throws IOException {
    readWaitsForWrite = false;
    socket.setReading(true);
    try {
      if (channel.read(buffers) < 0) {
        throw new EOFException("the peer closed the connection");
      }
      MemoryFaults.throwPending();
    } catch (NeedsWriteException e) {
      unsent = true;
      readWaitsForWrite = true;
    } catch (NeedsReadException e) {
      // Nothing has arrived.
    } catch (IllegalStateException | InternalError closedOrTruncated) {
      throw onBadMemory(closedOrTruncated);
    } finally {
      socket.setReading(false);
    }
  }

  @Override
  public void write(ByteBuffer[] buffers) throws IOException {
    unsent = !socket.flush();
    if (!unsent) {
      encrypt(buffers);
    }
    socket.throwIfWriteFailed();
  }

  private void encrypt(ByteBuffer[] buffers) throws IOException {
    try {
      channel.write(buffers);
    } catch (NeedsWriteException e) {
      unsent = true;
    } catch (NeedsReadException e) {
      // The handshake waits for the peer, and nothing was taken.
    } catch (IllegalStateException | InternalError closedOrTruncated) {
      throw onBadMemory(closedOrTruncated);
    }
  }

  /** Excludes memory that may fault, because a fault during the engine's copy ends the session. */
  @Override
  public boolean takesDirectly(MemorySegment memory) {
    return !memory.isMapped() && memory.scope().isAlive();
  }

  private IOException onBadMemory(Throwable cause) {
    Sockets.close(socket);
    return new IOException("a registered segment became unusable while TLS was copying it", cause);
  }

  @Override
  public boolean hasUnsent() {
    return unsent || socket.hasKept();
  }

  @Override
  public boolean canRead() {
    return !(readWaitsForWrite && unsent);
  }

  @Override
  public void verifyPeer() throws IOException {
    tls.verify(asClient, host, engine.getSession());
  }
}
