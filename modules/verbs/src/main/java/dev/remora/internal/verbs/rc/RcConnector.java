package dev.remora.internal.verbs.rc;

import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.transport.spi.Pending;
import dev.remora.internal.transport.spi.PendingLink;
import dev.remora.internal.verbs.channel.ChannelAttempt;
import dev.remora.internal.verbs.channel.PacketChannel;
import dev.remora.internal.verbs.core.Connector;
import dev.remora.internal.verbs.core.Dial;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.core.ProbePolicy;
import java.time.Duration;
import java.util.List;

/** Opens links and channels on reliable connections. */
public final class RcConnector implements Connector {
  /**
   * Time for two resends at the default {@code ack-timeout}. The NIC itself tries for much longer,
   * and the next transport must not have to wait for that.
   */
  private static final Duration PROBE_TIMEOUT = Duration.ofMillis(2500);

  private final Nic nic;
  private final LinkQueues.Factory linkQueues;
  private final ProbePolicy policy;

  public RcConnector(Nic nic, LinkQueues.Factory linkQueues) {
    this.nic = nic;
    this.linkQueues = linkQueues;
    policy = new ProbePolicy(nic.settings().settleTime(), PROBE_TIMEOUT, "");
  }

  @Override
  public PendingLink dial(int poller) {
    return new Dial.OfLink(nic, policy, new LinkAttempt(nic, linkQueues, poller));
  }

  @Override
  public PassiveEnd accept(byte[] offer) {
    return new RcPassiveEnd(nic, LinkEndpoints.fromBytes(offer));
  }

  @Override
  public Pending<Channel> dialChannel() {
    var end = new RcChannelEnd(nic);
    return new Dial<>(
        nic,
        policy,
        new ChannelAttempt(handshake(end), answer -> end.connect(peerIn(answer)), end::close));
  }

  @Override
  public AcceptedChannel acceptChannel(byte[] offer) {
    Endpoint peer = peerIn(offer);
    var end = new RcChannelEnd(nic);
    try {
      return new AcceptedChannel(new PacketChannel(end.connect(peer), false), handshake(end));
    } catch (RuntimeException e) {
      end.close();
      throw e;
    }
  }

  private static byte[] handshake(RcChannelEnd end) {
    return Endpoint.toHandshake(List.of(end.endpoint()));
  }

  private static Endpoint peerIn(byte[] handshake) {
    return Endpoint.fromHandshake(handshake, 1).getFirst();
  }
}
