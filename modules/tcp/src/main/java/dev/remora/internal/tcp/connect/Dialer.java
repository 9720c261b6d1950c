package dev.remora.internal.tcp.connect;

import dev.remora.internal.tcp.frames.ByteStream;
import dev.remora.internal.tcp.io.Reactor;
import dev.remora.internal.tcp.io.TcpChannel;
import dev.remora.internal.tcp.io.TcpLink;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Carrier;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.Pending;
import dev.remora.internal.transport.spi.PendingLink;
import java.net.InetAddress;
import java.nio.channels.SelectionKey;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;

/** Starts a device's outgoing links and channels. They hold nothing until the peer has answered. */
public final class Dialer {
  private final Reactor reactor;
  private final TcpSettings settings;
  private final List<InetAddress> otherAddresses;
  private final int connectionsPerLink;
  private final DialQueue queue;

  public Dialer(
      Reactor reactor,
      TcpSettings settings,
      List<InetAddress> otherAddresses,
      int connectionsPerLink) {
    this.reactor = reactor;
    this.settings = settings;
    this.otherAddresses = otherAddresses;
    this.connectionsPerLink = connectionsPerLink;
    this.queue = new DialQueue(settings.tls() != null);
  }

  public PendingLink link(int rail) {
    return new OfferedLink(rail);
  }

  public Pending<Channel> channel(int rail) {
    return new Offered<>(true, rail, (key, stream) -> new TcpChannel().connect(key, stream));
  }

  private class Offered<T extends Carrier> implements Pending<T> {
    private final boolean channel;
    private final int rail;
    private final BiFunction<SelectionKey, ByteStream, T> carrier;
    private final CompletableFuture<Boolean> aborted = new CompletableFuture<>();
    private volatile Route route = Route.ONLY;

    Offered(boolean channel, int rail, BiFunction<SelectionKey, ByteStream, T> carrier) {
      this.channel = channel;
      this.rail = rail;
      this.carrier = carrier;
    }

    @Override
    public byte[] offer() {
      return new RailOffer(rail, otherAddresses, connectionsPerLink)
          .appendTo(new Offer(settings.tls() != null, channel).toBytes());
    }

    @Override
    public CompletionStage<T> connect(byte[] answer) {
      return CompletableFuture.completedStage(answer).thenCompose(this::dial);
    }

    @Override
    public Route route() {
      return route;
    }

    @Override
    public void abort() {
      aborted.complete(true);
    }

    private CompletionStage<T> dial(byte[] answer) {
      ConnectionInfo info = ConnectionInfo.fromBytes(answer);
      RailAnswer rails = RailAnswer.after(info, answer);
      if (rails.source() > otherAddresses.size()) {
        throw new TransportException(
            Fault.INVALID, "the peer names an address that this node has not offered");
      }
      if (rails.rails() > RailAnswer.MOST_RAILS) {
        throw new TransportException(
            Fault.INVALID, "the peer names more paths than two nodes can have");
      }
      InetAddress source = rails.source() == 0 ? null : otherAddresses.get(rails.source() - 1);
      route =
          new Route(
              rails.rails(),
              (source == null ? "" : "from " + source.getHostAddress() + " ") + "to " + info);
      var dial = new Dial<>(reactor, settings, info, source, carrier);
      reactor.execute(() -> queue.add(dial));
      var _ = aborted.thenRun(() -> reactor.execute(dial::abort));
      return dial.result();
    }

    @Override
    public void close() {}
  }

  private final class OfferedLink extends Offered<Link> implements PendingLink {
    OfferedLink(int rail) {
      super(false, rail, (key, stream) -> new TcpLink(key, stream, settings.windowBytes()));
    }
  }
}
