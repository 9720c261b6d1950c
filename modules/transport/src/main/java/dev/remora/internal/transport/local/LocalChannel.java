package dev.remora.internal.transport.local;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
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
    var there = newRing();
    var back = newRing();
    var senderWake = new AtomicReference<Runnable>(() -> {});
    var receiverWake = new AtomicReference<Runnable>(() -> {});
    return new Ends(
        new LocalChannel(there, back, senderWake, receiverWake),
        new LocalChannel(back, there, receiverWake, senderWake));
  }

  private static FrameRing newRing() {
    try {
      return new FrameRing(Arena.ofAuto().allocate(FrameRing.LAYOUT));
    } catch (OutOfMemoryError e) {
      // Pekko would end the JVM for it.
      throw new TransportException(
          Fault.OUT_OF_MEMORY,
          "there is no memory for sends within this node; raise -XX:MaxDirectMemorySize",
          e);
    }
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
