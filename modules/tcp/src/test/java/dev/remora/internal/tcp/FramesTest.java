package dev.remora.internal.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.tcp.frames.ChannelFrames;
import dev.remora.internal.tcp.frames.Frames;
import dev.remora.internal.tcp.frames.Responder;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.queue.TransferQueue;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.Verb;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

/** Both ends of the protocol, joined in memory. */
class FramesTest {
  private static final int SIZE = 40_000;

  /** Two nodes' memory and the connection between them. */
  private static final class Rig {
    final GrantTable grants = new GrantTable();
    final Grant near = grants.add(Bytes.fill(Arena.ofAuto().allocate(SIZE), 1));
    final Grant far = grants.add(Bytes.fill(Arena.ofAuto().allocate(SIZE, 8), 2));
    final TransferQueue queue = new TransferQueue(0, false, null);
    final Pipe pipe;
    final Pipe back;
    final Responder responder;

    Rig(IntSupplier bytesPerCall) {
      pipe = new Pipe(ByteBuffer.allocate(20_000), ByteBuffer.allocate(20_000), bytesPerCall);
      back = pipe.otherEnd();
      responder = new Responder(grants, back);
      queue.attach(new PipeLink(pipe));
    }

    RecordedTransfer add(Verb way, int localOffset, long remoteOffset, int length) {
      var transfer =
          new RecordedTransfer(way, near, localOffset, far.ref(), remoteOffset, length, 1);
      queue.add(transfer);
      return transfer;
    }

    RecordedTransfer add(Order order) {
      var transfer = new RecordedTransfer(order, 1);
      queue.add(transfer);
      return transfer;
    }

    void finish() throws IOException {
      while (queue.size() > 0) {
        queue.pump(0);
        responder.serve();
        assertThat(queue.link()).as("%s", queue.lossDetail()).isNotNull();
      }
    }
  }

  @Property(seed = "1", tries = 100)
  void anyRequestsCutAnywhereMatchAModel(@ForAll long seed) throws IOException {
    var random = new SplittableRandom(seed);
    int most = 1 << random.nextInt(3, 16);
    Rig rig = new Rig(() -> random.nextInt(most));
    byte[] near = rig.near.memory().toArray(ValueLayout.JAVA_BYTE);
    byte[] far = rig.far.memory().toArray(ValueLayout.JAVA_BYTE);
    Map<RecordedTransfer, Boolean> allowed = new HashMap<>();
    // The ranges are apart, because operations are not ordered.
    for (int at = 0, length; at < SIZE; at += length) {
      length = Math.min(SIZE - at, random.nextInt(1 << random.nextInt(16)));
      boolean write = random.nextBoolean();
      boolean inRange = random.nextInt(5) > 0;
      allowed.put(
          rig.add(write ? Verb.WRITE : Verb.READ, at, inRange ? at : SIZE + 1, length), inRange);
      if (inRange) {
        System.arraycopy(write ? near : far, at, write ? far : near, at, length);
      }
    }

    rig.finish();

    allowed.forEach(
        (transfer, inRange) -> transfer.assertFailed(inRange ? null : Fault.ACCESS_DENIED));
    Bytes.assertSame(rig.near.memory(), MemorySegment.ofArray(near));
    Bytes.assertSame(rig.far.memory(), MemorySegment.ofArray(far));
  }

  @Property(seed = "1", tries = 100)
  void anyAtomicsCutAnywhereMatchAModel(@ForAll long seed) throws IOException {
    var random = new SplittableRandom(seed);
    int most = 1 << random.nextInt(3, 16);
    Rig rig = new Rig(() -> random.nextInt(most));
    long word = rig.far.memory().get(ValueLayout.JAVA_LONG, 0);
    List<Runnable> checks = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      long before = word;
      long operand = random.nextBoolean() ? word : random.nextLong();
      Verb verb = random.nextBoolean() ? Verb.FETCH_ADD : Verb.COMPARE_SWAP;
      RecordedTransfer atomic = rig.add(Order.atomic(verb, rig.far.ref(), 0, operand, i));
      checks.add(() -> assertThat(atomic.previous()).isEqualTo(before));
      word = verb == Verb.FETCH_ADD ? word + operand : word == operand ? i : word;
    }
    rig.finish();
    checks.forEach(Runnable::run);
    assertThat(rig.far.memory().get(ValueLayout.JAVA_LONG, 0)).isEqualTo(word);
  }

  @Property(seed = "1", tries = 100)
  void anyChannelFramesCutAnywhereArriveWholeAndInOrder(@ForAll long seed) throws IOException {
    var random = new SplittableRandom(seed);
    int most = 1 << random.nextInt(6, 20);
    var pipe =
        new Pipe(ByteBuffer.allocate(0), ByteBuffer.allocate(300_000), () -> random.nextInt(most));
    var sender = new ChannelFrames(pipe);
    var receiver = new ChannelFrames(pipe.otherEnd());
    MemorySegment source =
        Bytes.fill(Arena.ofAuto().allocate(2L * ChannelFrames.MAX_FRAME_BYTES), 1);
    Deque<MemorySegment> expected = new ArrayDeque<>();

    for (int sent = 0; sent < 60 || !expected.isEmpty(); ) {
      int length =
          random.nextInt(5) == 0
              ? ChannelFrames.MAX_FRAME_BYTES
              : 1 + random.nextInt(1 << random.nextInt(17));
      long at = sent < 60 ? sender.claim(length) : Channel.NO_ROOM;
      // Some claims are dropped, and some are still open during a flush.
      if (at != Channel.NO_ROOM && random.nextInt(8) > 0) {
        expected.add(source.asSlice(sent++, length));
        MemorySegment.copy(expected.getLast(), 0, sender.sendBuffer(), at, length);
        if (random.nextBoolean()) {
          sender.flush();
        }
        sender.commit();
      } else {
        sender.flush();
        receiver.progress(
            (buffer, offset, bytes) ->
                Bytes.assertSame(buffer.asSlice(offset, bytes), expected.remove()));
      }
    }
  }

  @Test
  void smallChannelFramesShareAWrite() {
    var pipe = new Pipe(ByteBuffer.allocate(0), ByteBuffer.allocate(20_000), () -> 20_000);
    var sender = new ChannelFrames(pipe);
    for (int i = 0; i < 200; i++) {
      sender.claim(40);
      sender.commit();
    }
    sender.flush();
    sender.flush();
    assertThat(pipe.writes).isOne();
    assertThat(pipe.outgoing.position()).isEqualTo(200 * (Integer.BYTES + 40));
  }

  @Property(seed = "1", tries = 500)
  void anyBytesAreSafeToParse(@ForAll @Size(max = 200) byte[] input) throws IOException {
    FrameFuzzer.fuzzerTestOneInput(input);
  }

  @Test
  void smallOperationsArePipelinedAndShareAWriteEachWay() throws IOException {
    Rig rig = new Rig(() -> Integer.MAX_VALUE);
    IntStream.range(0, 200).forEach(i -> rig.add(Verb.WRITE, i * 8, i * 8L, 8));
    rig.finish();
    assertThat(rig.pipe.writes).isOne();
    assertThat(rig.back.writes).isOne();
  }

  @Test
  void onlyAChunkOfWhichNoByteLeftMayRunAgain() {
    int[] allowed = {Frames.REQUEST_BYTES + 8 + 1};
    Rig rig = new Rig(() -> allowed[0]);
    var transfers =
        IntStream.range(0, 3).mapToObj(i -> rig.add(Verb.WRITE, i * 8, i * 8L, 8)).toList();
    rig.queue.pump(0);

    rig.queue.detach("cut");

    assertThat(transfers.get(0).assertFailed(Fault.TRANSPORT_ERROR).touched()).isTrue();
    assertThat(transfers.get(1).assertFailed(Fault.TRANSPORT_ERROR).touched()).isTrue();
    assertThat(transfers.get(2).hasResult()).isFalse();
  }
}
