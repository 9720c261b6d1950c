package dev.remora.internal.verbs.channel;

import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.verbs.core.Calls;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;

/** Packs a channel's frames into its send buffers, and posts those that the peer has credit for. */
final class PacketSender {
  private final ChannelQueues.Sends sends;
  private final PacketBuffers buffers;
  private final MemorySegment memory;
  private final Consumer<String> onFailure;
  private final int[] lengths;

  /** By slot: whether the NIC still reads it. */
  private final boolean[] inFlight;

  private int inFlightCount;
  private int sequence;

  // Counts of data packets, which wrap: those that are full, posted, and allowed by the peer.
  private int sealed;
  private int posted;
  private int limit;

  // How many data packets the peer may send, and how many it has been told of.
  private int peerLimit;
  private int toldLimit;

  /** The committed bytes of the packet that is being filled. */
  private int filled = Packet.HEADER_BYTES;

  private int claimedEnd;

  /** An acceptor has no credit until the initiator's first packet, which shows that it is ready. */
  PacketSender(ChannelQueues queues, boolean initiator, Consumer<String> onFailure) {
    this.onFailure = onFailure;
    sends = queues.sends();
    buffers = queues.buffers();
    memory = queues.region().memory();
    lengths = new int[buffers.window()];
    inFlight = new boolean[buffers.sends()];
    peerLimit = buffers.window();
    limit = initiator ? peerLimit : 0;
    toldLimit = initiator ? 0 : peerLimit;
  }

  long claim(int bytes) {
    if (filled + Packet.LENGTH_BYTES + bytes > buffers.packetBytes()) {
      seal();
      postSealed();
    }
    if (sealed - posted == buffers.window() || inFlight[slot(sealed)]) {
      return Channel.NO_ROOM;
    }
    long at = buffers.sendOffset(slot(sealed)) + filled;
    memory.set(Packet.INT, at, bytes);
    claimedEnd = filled + Packet.LENGTH_BYTES + bytes;
    return at + Packet.LENGTH_BYTES;
  }

  void commit() {
    filled = claimedEnd;
  }

  /** A packet that has to wait for credit stays open, so that later frames share its send. */
  void flush() {
    if (filled > Packet.HEADER_BYTES && limit - sealed > 0) {
      seal();
    }
    postSealed();
    if (peerLimit - toldLimit >= buffers.window() / 2 && !inFlight[buffers.creditSlot()]) {
      post(buffers.creditSlot(), Packet.CREDIT, Packet.HEADER_BYTES);
    }
  }

  void postClose() {
    post(buffers.closeSlot(), Packet.CLOSE, Packet.HEADER_BYTES);
  }

  boolean isIdle() {
    return inFlightCount == 0;
  }

  void onSent(int slot) {
    inFlight[slot] = false;
    inFlightCount--;
  }

  /** Takes the limit in a packet from the peer. Returns false if the peer cannot have meant it. */
  boolean tryRaiseLimit(int newLimit) {
    boolean valid = newLimit - limit >= 0 && newLimit - posted <= buffers.window();
    limit = valid ? newLimit : limit;
    return valid;
  }

  /** The buffer of a data packet has been posted as a receive again. */
  void returnCredit() {
    peerLimit++;
  }

  private void seal() {
    lengths[slot(sealed++)] = filled;
    filled = Packet.HEADER_BYTES;
  }

  private void postSealed() {
    for (; posted != sealed && posted != limit; posted++) {
      post(slot(posted), Packet.DATA, lengths[slot(posted)]);
    }
  }

  private void post(int slot, int kind, int length) {
    long at = buffers.sendOffset(slot);
    memory.set(Packet.INT, at + Packet.KIND, kind);
    memory.set(Packet.INT, at + Packet.LIMIT, peerLimit);
    toldLimit = peerLimit;
    int error = sends.post(buffers.receives() + (long) slot, at, length, sequence++);
    if (error == 0) {
      inFlight[slot] = true;
      inFlightCount++;
    } else {
      onFailure.accept(Calls.describe("posting a send", error));
    }
  }

  private int slot(int packet) {
    return packet & (buffers.window() - 1);
  }
}
