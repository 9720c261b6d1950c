package dev.remora.internal.remoting.lane;

import dev.remora.internal.transport.spi.Channel;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Puts one lane's frames together as messages, and checks each. The lane's poller makes all calls.
 */
final class FrameReader {
  private static final int MAX_NAME_BYTES = 1 << 20;
  private static final byte[] EMPTY = {};

  /** A message that has not arrived whole. */
  private static final class Partial {
    final Name recipient;
    final @Nullable Name sender;
    final String manifest;
    final int serializer;
    final int key;
    final boolean buffered;
    final byte[] metadata;
    final int payloadBytes;

    /** Null if there is no memory for it, and its bytes are skipped. */
    byte @Nullable [] payload;

    /** A huge payload, until the sender has been told that it is there. */
    @Nullable CompletableFuture<Optional<byte[]>> allocation;

    /** Null until the sender lends a piece. */
    @Nullable FetchedPieces pieces;

    int position;

    Partial(
        Frame frame,
        Name recipient,
        @Nullable Name sender,
        String manifest,
        int metadataBytes,
        int payloadBytes) {
      this.recipient = recipient;
      this.sender = sender;
      this.manifest = manifest;
      this.payloadBytes = payloadBytes;
      serializer = frame.serializer();
      key = frame.key();
      buffered = frame.kind() == Frame.BUFFERED_MESSAGE;
      metadata = metadataBytes == 0 ? EMPTY : new byte[metadataBytes];
    }
  }

  private final Ingress ingress;
  private final Deliveries deliveries;
  private final Runnable wake;
  private final @Nullable Name[] names = new Name[Frame.TABLES * Frame.SLOTS];
  private final @Nullable Partial[] streams = new Partial[Frame.STREAMS];
  private final ByteArrayOutputStream name = new ByteArrayOutputStream();
  private int allocating;
  private int fetching;

  FrameReader(Ingress ingress, Deliveries deliveries, Runnable wake) {
    this.ingress = ingress;
    this.deliveries = deliveries;
    this.wake = wake;
  }

  /** Returns false if the frame breaks the protocol. */
  boolean tryRead(Frame frame, int length) {
    return switch (frame.kind()) {
      case Frame.MESSAGE, Frame.BUFFERED_MESSAGE ->
          length >= Frame.MESSAGE_BYTES && tryStart(frame, length);
      case Frame.DATA -> length > Frame.DATA_BYTES && tryResume(frame, length);
      case Frame.NAME, Frame.NAME_PART -> length >= Frame.NAME_BYTES && tryDefine(frame, length);
      case Frame.PIECE -> length > Frame.CONTROL_BYTES && tryFetch(frame, length);
      case Frame.PING -> true;
      default -> false;
    };
  }

  /** Commits a frame for each huge message that has got its memory, and returns their number. */
  int announceMemory(Channel channel) {
    int before = allocating;
    for (int stream = 0; allocating > 0 && stream < Frame.STREAMS; stream++) {
      Partial message = streams[stream];
      if (message != null
          && message.allocation != null
          && message.allocation.isDone()
          && Frame.tryWriteControl(channel, Frame.READY, stream, 0)) {
        message.payload = message.allocation.join().orElse(null);
        message.allocation = null;
        allocating--;
      }
    }
    return before - allocating;
  }

  /** Commits a frame for each piece whose get has ended, and returns their number. */
  int answerPieces(Channel channel) {
    int before = fetching;
    for (int stream = 0; fetching > 0 && stream < Frame.STREAMS; stream++) {
      Partial message = streams[stream];
      if (message != null && message.pieces != null) {
        int open = message.pieces.count();
        message.position += message.pieces.answer(channel, stream);
        fetching -= open - message.pieces.count();
      }
    }
    return before - fetching;
  }

  private boolean tryDefine(Frame frame, int length) {
    int index = indexOf(frame.index(), frame.slot());
    if (index < 0 || name.size() + length > MAX_NAME_BYTES) {
      return false;
    }
    name.writeBytes(bodyOf(frame, Frame.NAME_BYTES, length));
    if (frame.kind() == Frame.NAME) {
      names[index] = new Name(name.toString(StandardCharsets.UTF_8));
      name.reset();
    }
    return true;
  }

  private boolean tryStart(Frame frame, int length) {
    int stream = frame.index();
    int senderSlot = frame.sender();
    Name recipient = nameAt(Frame.RECIPIENTS, frame.slot());
    Name sender = nameAt(Frame.SENDERS, senderSlot);
    Name manifest = nameAt(Frame.MANIFESTS, frame.manifest());
    int metadataBytes = frame.metadataBytes();
    int payloadBytes = frame.payloadBytes();
    if (recipient == null
        || manifest == null
        || (sender == null && senderSlot != Frame.NO_SLOT)
        || (stream | metadataBytes | payloadBytes) < 0
        || stream >= Frame.STREAMS
        || streams[stream] != null
        || metadataBytes > ingress.maxMetadataBytes()
        || payloadBytes > ingress.maxPayloadBytes()) {
      return false;
    }
    var message = new Partial(frame, recipient, sender, manifest.text, metadataBytes, payloadBytes);
    streams[stream] = message;
    if (payloadBytes > Frame.HUGE_BYTES) {
      allocating++;
      message.allocation =
          CompletableFuture.supplyAsync(
              () -> Optional.ofNullable(allocate(payloadBytes)), ingress.executor());
      var _ = message.allocation.thenRun(wake);
      return length == Frame.MESSAGE_BYTES;
    }
    message.payload = allocate(payloadBytes);
    return tryAppend(
        stream,
        message,
        frame.buffer(),
        frame.offset() + Frame.MESSAGE_BYTES,
        length - Frame.MESSAGE_BYTES);
  }

  private boolean tryResume(Frame frame, int length) {
    int stream = frame.index();
    Partial message = readyOn(stream);
    return message != null
        && (message.pieces == null || message.pieces.count() == 0)
        && tryAppend(
            stream,
            message,
            frame.buffer(),
            frame.offset() + Frame.DATA_BYTES,
            length - Frame.DATA_BYTES);
  }

  private boolean tryFetch(Frame frame, int length) {
    Partial message = readyOn(frame.index());
    if (message == null || message.position < message.metadata.length) {
      return false;
    }
    FetchedPieces pieces = message.pieces == null ? new FetchedPieces() : message.pieces;
    message.pieces = pieces;
    int at = message.position - message.metadata.length + pieces.openBytes();
    if (frame.value() <= 0
        || frame.value() > Math.min(Frame.PIECE_BYTES, message.payloadBytes - at - 1)
        || pieces.count() == Frame.OPEN_PIECES) {
      return false;
    }
    int bytes = (int) frame.value();
    CompletableFuture<?> fetched =
        message.payload == null || pieces.hasMissed()
            ? CompletableFuture.completedFuture(null)
            : ingress.fetch(bodyOf(frame, Frame.CONTROL_BYTES, length), message.payload, at, bytes);
    var _ = fetched.whenComplete((_, _) -> wake.run());
    pieces.add(bytes, fetched);
    fetching++;
    return true;
  }

  /** The stream's message, if it may get more bytes. */
  private @Nullable Partial readyOn(int stream) {
    Partial message = stream >= 0 && stream < Frame.STREAMS ? streams[stream] : null;
    return message == null || message.allocation != null ? null : message;
  }

  private static byte[] bodyOf(Frame frame, int headerBytes, int length) {
    return frame
        .buffer()
        .asSlice(frame.offset() + headerBytes, length - headerBytes)
        .toArray(ValueLayout.JAVA_BYTE);
  }

  private boolean tryAppend(int stream, Partial message, MemorySegment from, long at, int bytes) {
    byte[] metadata = message.metadata;
    byte[] payload = message.payload;
    int left = metadata.length + message.payloadBytes - message.position;
    if (bytes > left) {
      return false;
    }
    int ofMetadata = Math.clamp((long) metadata.length - message.position, 0, bytes);
    if (ofMetadata > 0) {
      MemorySegment.copy(from, ValueLayout.JAVA_BYTE, at, metadata, message.position, ofMetadata);
    }
    if (bytes > ofMetadata && payload != null) {
      int index = message.position + ofMetadata - metadata.length;
      MemorySegment.copy(
          from, ValueLayout.JAVA_BYTE, at + ofMetadata, payload, index, bytes - ofMetadata);
    }
    message.position += bytes;
    if (bytes == left) {
      streams[stream] = null;
      finish(message);
    }
    return true;
  }

  private void finish(Partial message) {
    if (message.payload == null) {
      deliveries.skip();
      ingress.onNoMemory(message.recipient, message.payloadBytes);
    } else {
      var payload =
          new Payload(message.serializer, message.manifest, message.buffered, message.payload);
      deliveries.add(
          new Incoming(message.recipient, message.sender, message.key, message.metadata, payload));
    }
  }

  /** Pekko would end the JVM for the error, so that one message could stop the node. */
  private static byte @Nullable [] allocate(int bytes) {
    try {
      return new byte[bytes];
    } catch (OutOfMemoryError _) {
      return null;
    }
  }

  private @Nullable Name nameAt(int table, int slot) {
    int index = indexOf(table, slot);
    return index < 0 ? null : names[index];
  }

  private static int indexOf(int table, int slot) {
    return (table | slot) < 0 || table >= Frame.TABLES || slot >= Frame.SLOTS
        ? -1
        : table * Frame.SLOTS + slot;
  }
}
