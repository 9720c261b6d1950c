package dev.remora.internal.verbs.channel;

import static dev.remora.internal.verbs.raw.Constants.IBV_WC_SUCCESS;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.verbs.core.CompletionQueue;
import dev.remora.internal.verbs.core.Nic;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A channel over sends and posted receives, on a queue pair that is reliable but need not keep
 * order. Credits ensure that each send finds a receive, so the NIC never has to wait for one.
 */
public final class PacketChannel implements Channel {
  /** How long {@link #close} waits for the peer's NIC, which takes microseconds if it lives. */
  private static final long LINGER_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private static final long LINGER_STEP_NANOS = TimeUnit.MICROSECONDS.toNanos(50);

  private final ChannelQueues queues;
  private final CompletionQueue completions;
  private final PacketSender sender;
  private final PacketReceiver receiver;
  private boolean reachedPeer;
  private boolean closed;

  /** The first thing that went wrong. It becomes the failure once all frames are handed over. */
  private @Nullable String cause;

  private @Nullable String failure;

  /** Takes over the queues, and posts the receives. */
  public PacketChannel(ChannelQueues queues, boolean initiator) {
    this.queues = queues;
    completions = queues.watched().completions();
    sender = new PacketSender(queues, initiator, this::fail);
    receiver = new PacketReceiver(queues, sender, this::fail);
  }

  @Override
  public String transport() {
    return Nic.TRANSPORT;
  }

  @Override
  public int maxFrameBytes() {
    return queues.buffers().packetBytes() - Packet.HEADER_BYTES - Packet.LENGTH_BYTES;
  }

  @Override
  public long claim(int bytes) {
    return cause == null ? sender.claim(bytes) : NO_ROOM;
  }

  @Override
  public MemorySegment sendBuffer() {
    return queues.region().memory();
  }

  @Override
  public void commit() {
    sender.commit();
  }

  @Override
  public void flush() {
    if (cause == null) {
      sender.flush();
    }
  }

  @Override
  public int progress(Frames frames) {
    if (failure != null) {
      return 0;
    }
    int count = poll() + receiver.deliver(frames);
    flush();
    failure = cause;
    return failure == null ? count : count + 1;
  }

  @Override
  public void arm(Runnable wake) {
    if (cause == null) {
      fail(queues.watched().arm(wake));
      // Read after the arming, so that an outage is either seen here or runs the new wake-up.
      fail(queues.uptime().end());
    }
    if (cause != null) {
      wake.run();
    }
  }

  @Override
  public @Nullable String failure() {
    return failure;
  }

  /** Tells the peer, whose queue pair would notice nothing until its next send had timed out. */
  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    poll();
    if (reachedPeer && mayStillReachPeer()) {
      flush();
      // The close must not overtake data.
      boolean answers = awaitSends();
      if (mayStillReachPeer()) {
        sender.postClose();
        if (answers) {
          awaitSends();
        }
      }
    }
    fail("the channel is closed");
    failure = cause;
    queues.closer().run();
  }

  /** Polls without handing over frames. Returns whether any packet has crossed, or throws. */
  boolean pollFirstPacket() {
    poll();
    if (cause != null && !reachedPeer) {
      throw new TransportException(Fault.UNREACHABLE, cause);
    }
    return reachedPeer;
  }

  private boolean mayStillReachPeer() {
    return !receiver.hasPeerClosed() && queues.uptime().end() == null;
  }

  /** Returns false if the time ran out. */
  private boolean awaitSends() {
    long start = System.nanoTime();
    for (poll(); !sender.isIdle() && mayStillReachPeer(); poll()) {
      if (System.nanoTime() - start >= LINGER_NANOS) {
        return false;
      }
      LockSupport.parkNanos(LINGER_STEP_NANOS);
    }
    return true;
  }

  private int poll() {
    fail(queues.uptime().end());
    int total = 0;
    int count;
    do {
      count = completions.poll();
      if (count < 0) {
        fail("ibv_poll_cq failed with " + count);
        break;
      }
      for (int i = 0; i < count; i++) {
        onCompletion(i);
      }
      total += count;
    } while (count == completions.batch());
    return total;
  }

  private void onCompletion(int index) {
    int id = (int) completions.requestId(index);
    boolean succeeded = completions.status(index) == IBV_WC_SUCCESS;
    reachedPeer |= succeeded;
    if (!succeeded && cause == null) {
      fail("a request ended with " + completions.describe(index));
    }
    if (id >= queues.buffers().receives()) {
      sender.onSent(id - queues.buffers().receives());
    } else if (succeeded) {
      receiver.onReceived(id, completions.receivedBytes(index), completions.immediate(index));
    }
  }

  /** Keeps the first reason. Null changes nothing. */
  private void fail(@Nullable String why) {
    if (cause == null) {
      cause = why;
    }
  }
}
