package dev.remora.internal.remoting.lane;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.transport.spi.Channel;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import org.apache.pekko.actor.ActorRef;
import org.jspecify.annotations.Nullable;

/**
 * Writes messages to a channel as frames. A path or a manifest is sent once, into a slot of the
 * receiver's tables, and stays there until another one needs that slot.
 */
final class FrameWriter {
  /** The position of a message that has no frame yet. */
  static final int UNSTARTED = -1;

  /** What {@link #write} returns when the channel is full. */
  static final int NO_ROOM = -2;

  @SuppressWarnings("ArrayRecordComponent") // The array is never changed or compared.
  private record Definition(int table, int slot, byte[] text) {}

  private final Channel channel;
  private final Egress egress;

  /** Paths and not refs, because the ref of an ask would keep its reply alive. */
  private final @Nullable Object[] names = new Object[Frame.TABLES * Frame.SLOTS];

  /** A ref's hash has its UID, which tells it from an earlier actor with the same path. */
  private final int[] hashes = new int[names.length];

  private final Deque<Definition> definitions = new ArrayDeque<>();

  /** How much of the first definition has been written. */
  private int definedBytes;

  FrameWriter(Channel channel, Egress egress) {
    this.channel = channel;
    this.egress = egress;
  }

  /** The bytes of a started message's metadata and payload. */
  static int lengthOf(Outgoing message) {
    return requireNonNull(message.metadata).length + message.size();
  }

  /** Commits the message's next frame, and returns the position after it. */
  int write(Outgoing message, int stream, int position) {
    return position == UNSTARTED ? start(message, stream) : resume(message, stream, position);
  }

  /** Commits the frame of a piece. Returns false if the channel is full. */
  boolean tryWritePiece(int stream, int bytes, byte[] handle) {
    long at = channel.claim(Frame.CONTROL_BYTES + handle.length);
    if (at == Channel.NO_ROOM) {
      return false;
    }
    var frame = new Frame(channel.sendBuffer(), at);
    frame.setKind(Frame.PIECE, stream);
    frame.setValue(bytes);
    copy(handle, 0, at + Frame.CONTROL_BYTES, handle.length);
    channel.commit();
    return true;
  }

  private int start(Outgoing message, int stream) {
    if (message.metadata == null) {
      message.metadata = egress.onSend(message, channel.transport());
    }
    int metadataBytes = message.metadata.length;
    int recipient = slotOf(Frame.RECIPIENTS, message.recipient);
    int sender = message.sender == null ? Frame.NO_SLOT : slotOf(Frame.SENDERS, message.sender);
    int manifest = slotOf(message.payload.manifest());
    int bytes =
        message.size() > Frame.HUGE_BYTES
            ? 0
            : Math.min(lengthOf(message), channel.maxFrameBytes() - Frame.MESSAGE_BYTES);
    long at = tryWriteDefinitions() ? channel.claim(Frame.MESSAGE_BYTES + bytes) : Channel.NO_ROOM;
    if (at == Channel.NO_ROOM) {
      return NO_ROOM;
    }
    var frame = new Frame(channel.sendBuffer(), at);
    frame.setKind(message.payload.buffered() ? Frame.BUFFERED_MESSAGE : Frame.MESSAGE, stream);
    frame.setMessage(message, recipient, sender, manifest, metadataBytes);
    return commit(message, 0, bytes, at + Frame.MESSAGE_BYTES);
  }

  private int resume(Outgoing message, int stream, int position) {
    int bytes = Math.min(lengthOf(message) - position, channel.maxFrameBytes() - Frame.DATA_BYTES);
    long at = channel.claim(Frame.DATA_BYTES + bytes);
    if (at == Channel.NO_ROOM) {
      return NO_ROOM;
    }
    new Frame(channel.sendBuffer(), at).setKind(Frame.DATA, stream);
    return commit(message, position, bytes, at + Frame.DATA_BYTES);
  }

  private int commit(Outgoing message, int position, int bytes, long at) {
    byte[] metadata = requireNonNull(message.metadata);
    int ofMetadata = Math.clamp((long) metadata.length - position, 0, bytes);
    if (ofMetadata > 0) {
      copy(metadata, position, at, ofMetadata);
    }
    if (bytes > ofMetadata) {
      copy(
          message.payload.bytes(),
          position + ofMetadata - metadata.length,
          at + ofMetadata,
          bytes - ofMetadata);
    }
    channel.commit();
    return position + bytes;
  }

  private void copy(byte[] from, int index, long at, int bytes) {
    MemorySegment.copy(from, index, channel.sendBuffer(), ValueLayout.JAVA_BYTE, at, bytes);
  }

  private int slotOf(int table, ActorRef actor) {
    int hash = actor.hashCode();
    if (replace(table, actor.path(), hash)) {
      define(table, hash, egress.pathOf(actor));
    }
    return slotOf(hash);
  }

  private int slotOf(String manifest) {
    int hash = manifest.hashCode();
    if (replace(Frame.MANIFESTS, manifest, hash)) {
      define(Frame.MANIFESTS, hash, manifest);
    }
    return slotOf(hash);
  }

  private static int slotOf(int hash) {
    return (hash ^ (hash >>> 16)) & (Frame.SLOTS - 1);
  }

  /** Returns false if the name is in its slot already. */
  private boolean replace(int table, Object name, int hash) {
    int index = table * Frame.SLOTS + slotOf(hash);
    if (hashes[index] == hash && Objects.equals(name, names[index])) {
      return false;
    }
    hashes[index] = hash;
    names[index] = name;
    return true;
  }

  private void define(int table, int hash, String text) {
    definitions.add(new Definition(table, slotOf(hash), text.getBytes(StandardCharsets.UTF_8)));
  }

  private boolean tryWriteDefinitions() {
    while (!definitions.isEmpty()) {
      Definition next = definitions.element();
      int left = next.text.length - definedBytes;
      int bytes = Math.min(left, channel.maxFrameBytes() - Frame.NAME_BYTES);
      long at = channel.claim(Frame.NAME_BYTES + bytes);
      if (at == Channel.NO_ROOM) {
        return false;
      }
      boolean last = bytes == left;
      var frame = new Frame(channel.sendBuffer(), at);
      frame.setKind(last ? Frame.NAME : Frame.NAME_PART, next.table);
      frame.setSlot(next.slot);
      copy(next.text, definedBytes, at + Frame.NAME_BYTES, bytes);
      channel.commit();
      definedBytes = last ? 0 : definedBytes + bytes;
      if (last) {
        definitions.remove();
      }
    }
    return true;
  }
}
