package dev.remora.internal.verbs.efa;

import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_REMOTE_READ;

import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.transport.spi.Pending;
import dev.remora.internal.transport.spi.PendingLink;
import dev.remora.internal.verbs.channel.ChannelAttempt;
import dev.remora.internal.verbs.channel.ChannelQueues;
import dev.remora.internal.verbs.channel.PacketBuffers;
import dev.remora.internal.verbs.channel.PacketChannel;
import dev.remora.internal.verbs.core.Connector;
import dev.remora.internal.verbs.core.Dial;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.core.ProbePolicy;
import dev.remora.internal.verbs.core.Receives;
import java.time.Duration;

/** Opens links and channels on the scalable reliable datagrams (SRD) of an EFA. */
public final class SrdConnector implements Connector {
  /** They pin 268 KiB. A send holds one MTU at the most. */
  static final PacketBuffers BUFFERS = new PacketBuffers(4 << 10, 32);

  /** A security group that drops EFA's packets lets every step before the probe succeed. */
  private static final ProbePolicy POLICY =
      new ProbePolicy(Duration.ZERO, Duration.ofSeconds(10), "; " + SrdEnd.PATH_FIX);

  private final Nic nic;
  private final EfaLimits limits;
  private final AddressHandles handles;

  public SrdConnector(Nic nic, EfaLimits limits) {
    this.nic = nic;
    this.limits = limits;
    handles = new AddressHandles(nic.domain());
  }

  /**
   * The link has a completion queue to itself. libefa looks up a completion's request by the number
   * of its queue pair, so what a closed link left in a shared queue would fail the poll, or be
   * taken for the request of a newer link.
   */
  @Override
  public PendingLink dial(int poller) {
    int depth = Math.min(nic.queueDepth(), limits.sendDepth());
    return new Dial.OfLink(
        nic, POLICY, new EfaLinkAttempt(nic, newEnd(new SrdEnd.Size(depth, 1, 1)), depth));
  }

  @Override
  public PassiveEnd accept(byte[] offer) {
    EfaEndpoint peer = EfaEndpoint.fromBytes(offer);
    return new EfaPassiveEnd(nic, newEnd(new SrdEnd.Size(1, 1, 1)), peer);
  }

  @Override
  public Pending<Channel> dialChannel() {
    SrdEnd end = newChannelEnd();
    return new Dial<>(
        nic,
        POLICY,
        new ChannelAttempt(
            end.endpoint().toBytes(),
            answer -> connect(end, EfaEndpoint.fromBytes(answer)),
            end::close));
  }

  @Override
  public AcceptedChannel acceptChannel(byte[] offer) {
    EfaEndpoint peer = EfaEndpoint.fromBytes(offer);
    SrdEnd end = newChannelEnd();
    return new AcceptedChannel(
        new PacketChannel(connect(end, peer), false), end.endpoint().toBytes());
  }

  SrdEnd newEnd(SrdEnd.Size size) {
    return new SrdEnd(nic, limits, handles, size, IBV_ACCESS_REMOTE_READ);
  }

  private SrdEnd newChannelEnd() {
    var size = new SrdEnd.Size(BUFFERS.sends(), BUFFERS.receives(), BUFFERS.bytes());
    return new SrdEnd(nic, limits, handles, size, 0);
  }

  private ChannelQueues connect(SrdEnd end, EfaEndpoint peer) {
    Requests requests = end.connect(peer);
    return new ChannelQueues(
        BUFFERS,
        end.watched(),
        end.region(),
        new Receives(nic.context(), end.queuePair(), end.region()),
        (id, offset, length, immediate) -> {
          requests.send(id, immediate).local(end.region(), offset, length);
          return requests.ringDoorbell();
        },
        end.uptime(),
        end::close);
  }
}
