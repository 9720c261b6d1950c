package dev.remora.internal.tcp.connect;

import dev.remora.internal.tcp.frames.ByteStream;
import dev.remora.internal.tcp.io.Reactor;
import dev.remora.internal.tcp.io.TcpChannel;
import dev.remora.internal.tcp.io.TcpLink;
import dev.remora.internal.transport.spi.Carrier;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.Pending;
import dev.remora.internal.transport.spi.PendingLink;
import java.nio.channels.SelectionKey;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;

/** Starts a device's outgoing links and channels. They hold nothing until the peer has answered. */
public final class Dialer {
  private final Reactor reactor;
  private final TcpSettings settings;
  private final DialQueue queue;

  public Dialer(Reactor reactor, TcpSettings settings) {
    this.reactor = reactor;
    this.settings = settings;
    this.queue = new DialQueue(settings.tls() != null);
  }

  public PendingLink link() {
    return new OfferedLink();
  }

  public Pending<Channel> channel() {
    return new Offered<>(true, (key, stream) -> new TcpChannel().connect(key, stream));
  }

  private class Offered<T extends Carrier> implements Pending<T> {
    private final boolean channel;
    private final BiFunction<SelectionKey, ByteStream, T> carrier;

    Offered(boolean channel, BiFunction<SelectionKey, ByteStream, T> carrier) {
      this.channel = channel;
      this.carrier = carrier;
    }

    @Override
    public byte[] offer() {
      return new Offer(settings.tls() != null, channel).toBytes();
    }

    @Override
    public CompletionStage<T> connect(byte[] answer) {
      return CompletableFuture.completedStage(answer).thenCompose(this::dial);
    }

    private CompletionStage<T> dial(byte[] answer) {
      var dial = new Dial<>(reactor, settings, ConnectionInfo.fromBytes(answer), carrier);
      reactor.execute(() -> queue.add(dial));
      return dial.result();
    }

    @Override
    public void close() {}
  }

  private final class OfferedLink extends Offered<Link> implements PendingLink {
    OfferedLink() {
      super(false, (key, stream) -> new TcpLink(key, stream, settings.windowBytes()));
    }
  }
}
