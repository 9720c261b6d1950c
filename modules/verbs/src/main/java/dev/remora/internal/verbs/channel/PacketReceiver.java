package dev.remora.internal.verbs.channel;

import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.verbs.core.Calls;
import dev.remora.internal.verbs.core.Receives;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;

/** Puts a channel's packets in order, checks them, and hands over their frames. */
final class PacketReceiver {
  private static final String MALFORMED = "the peer has sent a malformed packet";

  private final Receives receives;
  private final PacketBuffers buffers;
  private final MemorySegment memory;
  private final PacketSender sender;
  private final Consumer<String> onFailure;

  // By sequence number: the buffer and the length of a packet that waits. Zero bytes mean none.
  private final int[] heldBuffers;
  private final int[] heldLengths;

  private int expected;
  private boolean peerClosed;

  /** Posts all receives. The id of each is the number of its buffer. */
  PacketReceiver(ChannelQueues queues, PacketSender sender, Consumer<String> onFailure) {
    this.sender = sender;
    this.onFailure = onFailure;
    receives = queues.receives();
    buffers = queues.buffers();
    memory = queues.region().memory();
    heldBuffers = new int[2 * Integer.highestOneBit(buffers.receives())];
    heldLengths = new int[heldBuffers.length];
    for (int buffer = 0; buffer < buffers.receives(); buffer++) {
      postReceive(buffer);
    }
  }

  boolean hasPeerClosed() {
    return peerClosed;
  }

  void onReceived(int buffer, int length, int sequence) {
    if (length >= Packet.HEADER_BYTES && header(buffer, Packet.KIND) == Packet.CLOSE) {
      peerClosed = true;
      onFailure.accept("the peer has closed the connection");
    } else if (length < Packet.HEADER_BYTES
        || Integer.compareUnsigned(sequence - expected, buffers.receives()) >= 0
        || heldLengths[place(sequence)] != 0) {
      onFailure.accept(MALFORMED);
    } else {
      heldBuffers[place(sequence)] = buffer;
      heldLengths[place(sequence)] = length;
    }
  }

  /** Hands over the packets up to the first that is missing. Returns how many there were. */
  int deliver(Channel.Frames frames) {
    int count = 0;
    for (; heldLengths[place(expected)] != 0; count++) {
      int buffer = heldBuffers[place(expected)];
      int length = heldLengths[place(expected)];
      heldLengths[place(expected++)] = 0;
      int kind = header(buffer, Packet.KIND);
      boolean valid =
          sender.tryRaiseLimit(header(buffer, Packet.LIMIT))
              && (kind == Packet.DATA
                  ? tryUnpack(buffer, length, frames)
                  : kind == Packet.CREDIT && length == Packet.HEADER_BYTES);
      if (!valid) {
        onFailure.accept(MALFORMED);
        break;
      }
      postReceive(buffer);
      if (kind == Packet.DATA) {
        sender.returnCredit();
      }
    }
    return count;
  }

  private boolean tryUnpack(int buffer, int packetLength, Channel.Frames frames) {
    long at = buffers.receiveOffset(buffer) + Packet.HEADER_BYTES;
    long end = buffers.receiveOffset(buffer) + packetLength;
    while (end - at > Packet.LENGTH_BYTES) {
      int length = memory.get(Packet.INT, at);
      at += Packet.LENGTH_BYTES;
      if (length < 1 || length > end - at) {
        return false;
      }
      frames.onFrame(memory, at, length);
      at += length;
    }
    return at == end;
  }

  private void postReceive(int buffer) {
    int error = receives.post(buffer, buffers.receiveOffset(buffer), buffers.packetBytes());
    if (error != 0) {
      onFailure.accept(Calls.describe("ibv_post_recv", error));
    }
  }

  private int header(int buffer, long field) {
    return memory.get(Packet.INT, buffers.receiveOffset(buffer) + field);
  }

  private int place(int sequence) {
    return sequence & (heldLengths.length - 1);
  }
}
