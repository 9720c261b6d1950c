package dev.remora.internal.tcp;

import java.io.EOFException;
import java.io.IOException;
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
final class TlsConduit implements Conduit {
  private final Tls tls;
  private final boolean asClient;
  private final String host;
  private final SSLEngine engine;
  private final TlsChannel channel;
  private boolean unsent;
  private boolean readWaitsForWrite;

  TlsConduit(SocketChannel socket, Tls tls, boolean asClient, String host, int port)
      throws IOException {
    this.tls = tls;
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

  /** The library wants a context to make the engine from, but the engine is given. */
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
    try {
      if (channel.read(buffers) < 0) {
        throw new EOFException("the peer closed the connection");
      }
    } catch (NeedsWriteException e) {
      unsent = true;
      readWaitsForWrite = true;
    } catch (NeedsReadException e) {
      // Nothing has arrived.
    }
  }

  @Override
  public void write(ByteBuffer[] buffers) throws IOException {
    unsent = false;
    try {
      channel.write(buffers);
    } catch (NeedsWriteException e) {
      unsent = true;
    } catch (NeedsReadException e) {
      // The handshake waits for the peer, and nothing was taken.
    }
  }

  @Override
  public boolean hasUnsent() {
    return unsent;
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
