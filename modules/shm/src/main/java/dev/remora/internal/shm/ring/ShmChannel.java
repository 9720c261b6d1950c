package dev.remora.internal.shm.ring;

import dev.remora.internal.shm.control.Bell;
import dev.remora.internal.shm.control.Identity;
import dev.remora.internal.shm.control.MemFile;
import dev.remora.internal.shm.control.PeerProcess;
import dev.remora.internal.shm.control.Shm;
import dev.remora.internal.shm.control.Waiter;
import dev.remora.internal.transport.local.FrameRing;
import dev.remora.internal.transport.local.RingChannel;
import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.Channel;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One end of a channel between two processes: a {@link RingFile}, and a {@link Bell}. */
public final class ShmChannel extends RingChannel {
  private final Bell bell;
  private final Deque<Runnable> cleanUps;

  private ShmChannel(FrameRing out, FrameRing in, Bell bell, Deque<Runnable> cleanUps) {
    super(out, in);
    this.bell = bell;
    this.cleanUps = cleanUps;
  }

  /** Creates the rings. Their file stays open with this end, for the dialer to find. */
  public static AcceptedChannel accept(ChannelOffer offer, Identity self, Waiter waiter) {
    Identity dialer = offer.offer().initiator();
    Deque<Runnable> cleanUps = new ArrayDeque<>();
    try {
      int pid = PeerProcess.of(dialer).pid();
      Bell.Address address = waiter.newAddress();
      Bell bell = waiter.connect(address, pid, offer.bell());
      cleanUps.push(bell::close);
      UUID nonce = UUID.randomUUID();
      MemFile file = MemFile.create(MemFile.Kind.RING, nonce);
      cleanUps.push(file::close);
      RingFile rings = RingFile.create(file);
      cleanUps.push(rings::unmap);
      return new AcceptedChannel(
          new ShmChannel(rings.toDialer(), rings.toAcceptor(), bell, cleanUps),
          new ChannelAnswer(self, offer.offer().token(), address, file.fd(), nonce).toBytes());
    } catch (IOException e) {
      cleanUps.forEach(Runnable::run);
      throw self.cannotReach(dialer, e);
    }
  }

  /** Opens the dialer's end. */
  static Channel connect(ChannelOffer offer, ChannelAnswer answer, Waiter waiter) {
    offer.offer().requireToken(answer.token());
    Deque<Runnable> cleanUps = new ArrayDeque<>();
    try {
      Bell bell = waiter.connect(offer.bell(), answer.acceptor().pid(), answer.bell());
      cleanUps.push(bell::close);
      RingFile rings = RingFile.mapOf(answer);
      cleanUps.push(rings::unmap);
      return new ShmChannel(rings.toAcceptor(), rings.toDialer(), bell, cleanUps);
    } catch (IOException e) {
      cleanUps.forEach(Runnable::run);
      throw offer.offer().initiator().cannotReach(answer.acceptor(), e);
    }
  }

  @Override
  public String transport() {
    return Shm.TRANSPORT;
  }

  @Override
  protected void wakePeer() {
    bell.ringPeer();
  }

  @Override
  protected void setWake(Runnable wake) {
    bell.setWake(wake);
  }

  @Override
  protected @Nullable String whyCutOff() {
    return bell.isCutOff()
        ? "the peer has exited, or a shared-memory device has been closed"
        : null;
  }

  @Override
  protected void free() {
    cleanUps.forEach(Runnable::run);
  }
}
