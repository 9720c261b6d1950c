package dev.remora.internal.transport.local;

import dev.remora.internal.transport.spi.Channel;
import java.lang.foreign.Arena;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One end of a channel within a node, which carries the node's sends to its own inboxes. */
public final class LocalChannel extends RingChannel {
  /** The two ends of one channel. */
  public record Ends(Channel sender, Channel receiver) {}

  private final AtomicReference<Runnable> ownWake;
  private final AtomicReference<Runnable> peerWake;

  private LocalChannel(
      FrameRing out,
      FrameRing in,
      AtomicReference<Runnable> ownWake,
      AtomicReference<Runnable> peerWake) {
    super(out, in);
    this.ownWake = ownWake;
    this.peerWake = peerWake;
  }

  public static Ends open() {
    var there = new FrameRing(Arena.ofAuto().allocate(FrameRing.LAYOUT));
    var back = new FrameRing(Arena.ofAuto().allocate(FrameRing.LAYOUT));
    var senderWake = new AtomicReference<Runnable>(() -> {});
    var receiverWake = new AtomicReference<Runnable>(() -> {});
    return new Ends(
        new LocalChannel(there, back, senderWake, receiverWake),
        new LocalChannel(back, there, receiverWake, senderWake));
  }

  @Override
  public String transport() {
    return LocalLink.TRANSPORT;
  }

  @Override
  protected void wakePeer() {
    Objects.requireNonNull(peerWake.get()).run();
  }

  @Override
  protected void setWake(Runnable wake) {
    ownWake.set(wake);
  }

  @Override
  protected @Nullable String whyCutOff() {
    return null;
  }

  @Override
  protected void free() {}
}
