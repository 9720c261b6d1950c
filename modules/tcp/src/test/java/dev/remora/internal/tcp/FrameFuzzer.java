package dev.remora.internal.tcp;

import dev.remora.internal.tcp.frames.Frames;
import dev.remora.internal.tcp.frames.Responder;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.message.Destination;
import dev.remora.internal.transport.message.Intake;
import dev.remora.internal.transport.message.Receive;
import dev.remora.internal.transport.message.ReceiveQueue;
import dev.remora.internal.transport.queue.TransferQueue;
import dev.remora.internal.transport.spi.Verb;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;

/**
 * Feeds any bytes to the parsers of requests, replies and channel frames. They may refuse them, but
 * must throw nothing else, and change no byte that was not granted or asked for. It is a Jazzer
 * target and a property.
 */
public final class FrameFuzzer {
  private static final int SIZE = 8192;
  private static final int MESSAGE_HEADER_BYTES = 32;
  private static final MemorySegment MEMORY = Arena.global().allocate(3L * SIZE, 8);
  private static final MemorySegment CLEAN = Arena.global().allocate(SIZE);
  private static final GrantTable GRANTS = new GrantTable();
  private static final Grant MIDDLE = GRANTS.add(MEMORY.asSlice(SIZE, SIZE));
  private static final Grant READ_ONLY = GRANTS.add(MEMORY.asReadOnly());

  private FrameFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    if (input.length == 0) {
      return;
    }
    byte[] stream = expand(ByteBuffer.wrap(input, 1, input.length - 1));
    int bytesPerCall = 1 + 40 * Byte.toUnsignedInt(input[0]);
    try {
      Pipe pipe = pipeOf(stream, bytesPerCall);
      Responder responder = new Responder(GRANTS, pipe);
      for (int turn = 0;
          responder.serve() || (pipe.incoming.position() > 0 && turn < 1000);
          turn++) {
        pipe.outgoing.clear();
      }
    } catch (ProtocolException refused) {
      // The right answer to a frame that is no request.
    }
    feedRequester(pipeOf(stream, bytesPerCall));
    feedIntake(pipeOf(expandMessages(ByteBuffer.wrap(input, 1, input.length - 1)), bytesPerCall));
    if (MEMORY.asSlice(0, SIZE).mismatch(CLEAN) >= 0
        || MEMORY.asSlice(2L * SIZE).mismatch(CLEAN) >= 0) {
      throw new AssertionError("a byte outside the grant has changed");
    }
  }

  /** The inbox has one receive, which ends where the grant does and is free again at once. */
  private static void feedIntake(Pipe pipe) {
    var receives = new ReceiveQueue(SIZE / 2, _ -> {});
    receives.post(new Receive(MIDDLE, SIZE / 2, true));
    var inbox =
        new Destination(
            receives,
            (receive, _, _) -> {
              receives.post(receive);
              return CompletableFuture.completedFuture(true);
            });
    var intake = new Intake(new PipeChannel(pipe), number -> number == 0 ? inbox : null, () -> {});
    while (intake.pump() > 0 && intake.failure() == null) {
      pipe.outgoing.clear();
    }
    intake.close();
  }

  /** As {@link #expand}, with channel frames that hold a header of the message protocol. */
  private static byte[] expandMessages(ByteBuffer in) {
    var out = new ByteArrayOutputStream();
    while (in.hasRemaining() && out.size() < 8 * SIZE) {
      int code = Byte.toUnsignedInt(in.get());
      if (code < 32 || in.remaining() < 5) {
        out.write(code);
        continue;
      }
      int bits = Byte.toUnsignedInt(in.get());
      int size = in.getShort() >> (code >> 4);
      int body = Short.toUnsignedInt(in.getShort()) >> (3 + (code >> 4));
      body = code % 2 == 0 ? Math.clamp(size, 0, SIZE) : body;
      out.writeBytes(
          ByteBuffer.allocate(Integer.BYTES + MESSAGE_HEADER_BYTES)
              .putInt(MESSAGE_HEADER_BYTES + body)
              .order(ByteOrder.LITTLE_ENDIAN)
              .putInt(1 + (code >> 1) % 4)
              .putInt(bits % 4)
              .putLong(bits >= 240 ? 1 : 0)
              .putLong((bits >> 2) % 8)
              .putInt(size)
              .array());
      out.writeBytes("x".repeat(body).getBytes(StandardCharsets.US_ASCII));
    }
    return out.toByteArray();
  }

  private static void feedRequester(Pipe pipe) {
    var queue = new TransferQueue(0, false, null);
    queue.attach(new PipeLink(pipe));
    for (int length : new int[] {8, 0, SIZE}) {
      for (Verb way : Verb.values()) {
        int bytes = way.isAtomic() ? Long.BYTES : length;
        queue.add(new RecordedTransfer(way, MIDDLE, SIZE - bytes, MIDDLE.ref(), 0, bytes, 1));
      }
    }
    while (queue.pump(0) > 0) {
      pipe.outgoing.clear();
    }
    queue.failAll(Fault.SHUT_DOWN, "the input has ended");
  }

  private static Pipe pipeOf(byte[] stream, int bytesPerCall) {
    return new Pipe(
        ByteBuffer.allocate(stream.length).put(stream),
        ByteBuffer.allocate(SIZE),
        () -> bytesPerCall);
  }

  /**
   * Random bytes never hold a valid key, so some bytes stand for well-formed pieces. All others
   * stand for themselves.
   */
  private static byte[] expand(ByteBuffer in) {
    var out = new ByteArrayOutputStream();
    while (in.hasRemaining() && out.size() < 8 * SIZE) {
      int code = Byte.toUnsignedInt(in.get());
      if (code >= 192 && in.remaining() >= 5) {
        Grant grant = code % 2 == 0 ? MIDDLE : READ_ONLY;
        int opcode = Frames.WRITE + Byte.toUnsignedInt(in.get()) % (Frames.COMPARE_SWAP + 1);
        boolean atomic = opcode == Frames.FETCH_ADD || opcode == Frames.COMPARE_SWAP;
        int offset = in.getShort() >> ((code >> 2) % 8);
        int length = Short.toUnsignedInt(in.getShort()) >> (2 + (code >> 2) % 12);
        length = atomic && length % 16 != 15 ? Frames.OPERANDS_BYTES : length;
        out.writeBytes(
            ByteBuffer.allocate(Frames.REQUEST_BYTES)
                .putInt(opcode)
                .putInt(grant.slot())
                .putLong(grant.key())
                .putLong(offset)
                .putInt(length)
                .array());
        out.writeBytes(
            "x".repeat(opcode == Frames.READ ? 0 : length).getBytes(StandardCharsets.US_ASCII));
      } else if (code >= 160 && in.remaining() >= 2) {
        out.writeBytes(
            ByteBuffer.allocate(Frames.REPLY_BYTES)
                .putInt(Frames.DATA + code % 7)
                .putInt(in.getShort())
                .array());
      } else {
        out.write(code);
      }
    }
    return out.toByteArray();
  }
}
