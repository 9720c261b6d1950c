package dev.remora.internal.shm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.RecordedMessage;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.TestInbox;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.message.Intake;
import dev.remora.internal.transport.message.Outbox;
import dev.remora.internal.transport.queue.TransferQueue;
import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.Pending;
import dev.remora.internal.transport.spi.PendingLink;
import dev.remora.internal.transport.spi.Verb;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;

/**
 * A node in a JVM of its own. It answers each line of input with one line, until its input ends.
 */
final class ChildMain {
  /** One chunk of a copying link. */
  static final long PUT_BYTES = 128 << 10;

  private static final HexFormat HEX = HexFormat.of();

  private final TestNode node = new TestNode(_ -> ShmDevice.open());
  private final Map<Integer, Grant> grants = new HashMap<>();
  private final TransferQueue queue = new TransferQueue(0, false, null);
  private final PendingLink pending = node.device().dial(TestNode.newPoller());
  private final Pending<Channel> pendingChannel = node.device().dialChannel(TestNode.newPoller());
  private final Outbox outbox = new Outbox(0, 0);
  private final Sleeper sleeper = new Sleeper();
  private TestInbox inbox;
  private Intake intake;

  public static void main(String[] args) throws IOException {
    var child = new ChildMain();
    var in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      try {
        System.out.println(child.run(line.split(" ", -1)));
      } catch (TransportException e) {
        System.out.println(e.getMessage());
      }
    }
  }

  private Object run(String[] words) {
    return switch (words[0]) {
      case "accept" -> HEX.formatHex(node.device().accept(HEX.parseHex(words[1])).answer());
      case "offer" -> HEX.formatHex(pending.offer());
      case "connect" -> {
        queue.attach(pending.connect(HEX.parseHex(words[1])).toCompletableFuture().join());
        yield "connected";
      }
      case "offerChannel" -> HEX.formatHex(pendingChannel.offer());
      case "connectChannel" -> {
        outbox.attach(pendingChannel.connect(HEX.parseHex(words[1])).toCompletableFuture().join());
        yield "connected";
      }
      case "send" -> send(Integer.parseInt(words[1]));
      case "acceptChannel" -> {
        inbox = new TestInbox(Integer.parseInt(words[2]));
        AcceptedChannel accepted =
            node.device().acceptChannel(HEX.parseHex(words[1]), TestNode.newPoller());
        intake = new Intake(accepted.channel(), _ -> inbox.destinationFor(0), sleeper::wake);
        yield HEX.formatHex(accepted.answer());
      }
      case "receive" -> {
        inbox.post(1);
        sleeper.runUntil(intake.channel(), intake::pump, () -> !inbox.arrivals.isEmpty());
        intake.pump();
        MemorySegment bytes = inbox.next().bytes();
        yield bytes.byteSize() + " " + holds(bytes, ChildNode.SEED);
      }
      case "grant" -> grant(Boolean.parseBoolean(words[1]), Long.parseLong(words[2]));
      case "holds" ->
          holds(grants.get(Integer.parseInt(words[1])).memory(), Long.parseLong(words[2]));
      case "putUntilRefused" ->
          putUntilRefused(
              new GrantRef(
                  Integer.parseInt(words[1]),
                  Long.parseLong(words[2]),
                  0,
                  0,
                  Long.MAX_VALUE,
                  false));
      case "becomeUser" -> {
        Kernel.becomeUser(Integer.parseInt(words[1]));
        yield "done";
      }
      default -> throw new IllegalArgumentException(words[0]);
    };
  }

  /** All of the grant, for the one inbox at the other end of a channel. */
  static RecordedMessage message(Grant source) {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(5);
    int length = (int) source.memory().byteSize();
    return new RecordedMessage(1, source, 0, length, OptionalInt.empty(), deadline);
  }

  private String send(int length) {
    Grant source = node.allocate(length);
    Bytes.fill(source.memory(), ChildNode.SEED);
    RecordedMessage message = message(source);
    outbox.add(message);
    sleeper.runUntil(
        outbox.channel(),
        () -> outbox.pump(System.nanoTime()),
        () -> message.hasResult() || outbox.failure() != null);
    if (outbox.failure() != null) {
      return outbox.failure();
    }
    message.assertCompleted();
    return "done";
  }

  private String grant(boolean allocated, long size) {
    Grant grant = allocated ? node.allocate(size) : node.register(size);
    Bytes.fill(grant.memory(), ChildNode.SEED);
    grants.put(grant.slot(), grant);
    return grant.slot() + " " + grant.key();
  }

  private static boolean holds(MemorySegment memory, long seed) {
    var expected = MemorySegment.ofArray(new byte[(int) memory.byteSize()]);
    return memory.mismatch(Bytes.fill(expected, seed)) == -1;
  }

  private Object putUntilRefused(GrantRef target) {
    long size = PUT_BYTES;
    Grant source = node.allocate(size);
    source.memory().fill((byte) 1);
    while (true) {
      long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(5);
      var put = new RecordedTransfer(Verb.WRITE, source, 0, target, 0, size, deadline);
      queue.add(put);
      queue.pump(System.nanoTime());
      if (queue.link() == null) {
        return queue.lossDetail();
      } else if (put.failure() != null) {
        return put.failure();
      }
    }
  }
}
