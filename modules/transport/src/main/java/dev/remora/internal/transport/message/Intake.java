package dev.remora.internal.transport.message;

import dev.remora.internal.transport.spi.Channel;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The receiving end of one peer's channel: puts its messages into the receives of their inboxes,
 * and acknowledges each after its delivery. It takes every frame at once, so a full inbox never
 * blocks the channel. It has one owner.
 */
public final class Intake {
  private record Acknowledgement(long inbox, long id, Verdict verdict, int credit) {}

  private final Channel channel;
  private final LongFunction<@Nullable Destination> inboxes;
  private final Runnable wake;
  private final Map<Long, InboxStream> streams = new HashMap<>();
  private final ControlFrames answers = new ControlFrames();
  private final Channel.Frames frames = this::onFrame;

  // Other threads add to these two, and then wake the owner.
  private final Queue<InboxStream> woken = new ConcurrentLinkedQueue<>();
  private final Queue<Acknowledgement> late = new ConcurrentLinkedQueue<>();

  private @Nullable String violation;

  /**
   * {@code inboxes} finds an open inbox by its number. {@code wake} is run, on any thread, when an
   * inbox has given {@link #pump} something to do.
   */
  public Intake(Channel channel, LongFunction<@Nullable Destination> inboxes, Runnable wake) {
    this.channel = channel;
    this.inboxes = inboxes;
    this.wake = wake;
  }

  public Channel channel() {
    return channel;
  }

  /** Why the intake must be closed, or null. */
  public @Nullable String failure() {
    return violation != null ? violation : channel.failure();
  }

  /** Delivers what has come, and answers the sender. Returns zero if nothing happened. */
  public int pump() {
    int count = channel.progress(frames);
    for (InboxStream stream = woken.poll(); stream != null; stream = woken.poll(), count++) {
      advance(stream);
    }
    for (Acknowledgement it = late.poll(); it != null; it = late.poll(), count++) {
      acknowledge(it.inbox, it.id, it.verdict, it.credit);
    }
    count += answers.writeTo(channel);
    channel.flush();
    return count;
  }

  /** Delivers nothing more, and gives all receives back. The caller closes the channel. */
  public void close() {
    streams.values().forEach(InboxStream::cancel);
    streams.clear();
    woken.clear();
  }

  private void onFrame(MemorySegment buffer, long offset, int length) {
    var frame = new Frame(buffer, offset);
    if (violation == null && (length < Frame.BYTES || !tryTake(frame, length - Frame.BYTES))) {
      violation = "the peer has sent a frame that breaks the message protocol";
    }
  }

  private boolean tryTake(Frame frame, int bodyBytes) {
    int kind = frame.kind();
    InboxStream stream = streams.get(frame.inbox());
    if (kind == Frame.SEND && stream == null) {
      stream = open(frame.inbox());
      if (stream == null) {
        acknowledge(frame.inbox(), frame.id(), Verdict.NO_INBOX, 0);
      }
    }
    if (stream == null) {
      // The frame has crossed its message's acknowledgement.
      return kind == Frame.SEND || kind == Frame.DATA || kind == Frame.WITHDRAW;
    }
    boolean taken =
        switch (kind) {
          case Frame.SEND -> stream.onSend(frame, bodyBytes);
          case Frame.DATA -> stream.onData(frame, bodyBytes);
          case Frame.WITHDRAW -> {
            stream.onWithdraw(frame.id());
            yield true;
          }
          default -> false;
        };
    advance(stream);
    return taken;
  }

  private @Nullable InboxStream open(long inbox) {
    Destination destination = inboxes.apply(inbox);
    if (destination == null) {
      return null;
    }
    var stream = new InboxStream(this, inbox, destination);
    streams.put(inbox, stream);
    return stream;
  }

  private void advance(InboxStream stream) {
    stream.advance();
    if (stream.isEmpty() && streams.remove(stream.inbox, stream)) {
      stream.cancel();
    }
  }

  void pull(long inbox, long id) {
    answers.add(Frame.PULL, inbox, id, 0, 0);
  }

  void acknowledge(long inbox, long id, Verdict verdict, int credit) {
    answers.add(Frame.ACK, inbox, id, credit, verdict.code);
  }

  /** Any thread may call it. */
  void acknowledgeLater(long inbox, long id, Verdict verdict, int credit) {
    late.add(new Acknowledgement(inbox, id, verdict, credit));
    wake.run();
  }

  /** Any thread may call it. */
  void wake(InboxStream stream) {
    woken.add(stream);
    wake.run();
  }
}
