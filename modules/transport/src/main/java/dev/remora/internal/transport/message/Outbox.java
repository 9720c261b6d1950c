package dev.remora.internal.transport.message;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.MemoryFaults;
import dev.remora.internal.transport.spi.Channel;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The messages to one peer: writes them to whichever channel is attached, and ends each exactly
 * once. It has one owner, and outlives its channels.
 *
 * <p>Each inbox has its own {@link Lane} with its own window and credit. The lanes take turns, a
 * frame at a time, so a full inbox holds up no other. A timeout withdraws only its own message.
 */
public final class Outbox {
  /** About what one {@link #pump} copies. */
  private static final int TURN_BYTES = 128 << 10;

  private static final String LATE = "its time ran out";

  private final long graceNanos;
  private final long silenceNanos;
  private final Map<Long, Lane> lanes = new HashMap<>();
  private final Deque<Lane> line = new ArrayDeque<>();
  private final ControlFrames withdrawals = new ControlFrames();
  private final Channel.Frames frames = this::onFrame;
  private @Nullable Channel channel;
  private String transport = "";
  private @Nullable String violation;

  /** Whether a timeout has withdrawn a message since the receiver's last frame, and when. */
  private boolean unanswered;

  private long unansweredSinceNanos;
  private long lastId;
  private int size;

  /**
   * Makes an empty outbox.
   *
   * @param graceNanos how long a withdrawn message waits for the receiver's verdict
   * @param silenceNanos how long the receiver may answer nothing after a withdrawal, before its
   *     channel counts as broken even though other messages then fail
   */
  public Outbox(long graceNanos, long silenceNanos) {
    this.silenceNanos = Math.max(graceNanos, silenceNanos);
    this.graceNanos = graceNanos;
  }

  /** The number of messages without a result. */
  public int size() {
    return size;
  }

  /** Whether there is nothing to write, and no answer to wait for. */
  public boolean isIdle() {
    return lanes.isEmpty();
  }

  public @Nullable Channel channel() {
    return channel;
  }

  public void add(Message message) {
    size++;
    Lane lane = lanes.computeIfAbsent(message.inbox, Lane::new);
    lane.waiting.add(message);
    update(lane);
  }

  /** Takes over a channel. There must be none at present. */
  public void attach(Channel newChannel) {
    channel = newChannel;
    transport = newChannel.transport();
    violation = null;
    unanswered = false;
  }

  /** Why the channel must be detached, or null. */
  public @Nullable String failure() {
    return channel == null ? null : violation != null ? violation : channel.failure();
  }

  /**
   * Gives up the channel, which the caller closes. Messages that may have arrived fail, and the
   * others wait for the next channel.
   */
  public void detach(String why) {
    channel = null;
    withdrawals.clear();
    for (Lane lane : List.copyOf(lanes.values())) {
      for (Message message : lane.rewind()) {
        if (message.withdrawn) {
          fail(message, Fault.TIMEOUT, LATE, true);
        } else {
          fail(message, Fault.TRANSPORT_ERROR, "the connection broke: " + why, true);
        }
      }
      for (Message message : lane.waiting.stream().filter(it -> it.withdrawn).toList()) {
        lane.waiting.remove(message);
        fail(message, Fault.TIMEOUT, LATE, false);
      }
      update(lane);
    }
  }

  /** Fails every message, and gives up the channel, which the caller closes. */
  public void failAll(Fault fault, String detail) {
    for (Lane lane : List.copyOf(lanes.values())) {
      lane.rewind().forEach(message -> fail(message, fault, detail, true));
      lane.open().forEach(message -> fail(message, fault, detail, false));
      lane.waiting.clear();
    }
    lanes.clear();
    line.clear();
    detach(detail);
  }

  /** Writes what fits, and reads the receiver's answers. Returns zero if nothing happened. */
  public int pump(long nowNanos) {
    Channel current = channel;
    if (current == null) {
      return 0;
    }
    int count = withdrawals.writeTo(current);
    for (int bytes = 0; bytes < TURN_BYTES && !line.isEmpty() && withdrawals.isEmpty(); count++) {
      Lane lane = line.element();
      int written = lane.hasFrame() ? writeFrame(current, lane, nowNanos) : 0;
      if (written < 0) {
        break;
      }
      bytes += written;
      line.remove().inLine = false;
      update(lane);
    }
    current.flush();
    return count + current.progress(frames);
  }

  /**
   * Withdraws the messages whose deadline has passed, and fails a channel that has gone silent.
   *
   * @return the nanoseconds until it must be called again, or {@link Long#MAX_VALUE}
   */
  public long expire(long nowNanos) {
    long wait = Long.MAX_VALUE;
    boolean othersMayArrive = false;
    for (Lane lane : List.copyOf(lanes.values())) {
      for (Message message : lane.open()) {
        long left = message.deadlineNanos - nowNanos;
        if (left <= 0) {
          left += graceNanos;
          boolean wasWithdrawn = message.withdrawn;
          timeOut(lane, message, left <= 0);
          if (message.withdrawn && !wasWithdrawn && !unanswered) {
            unanswered = true;
            unansweredSinceNanos = nowNanos;
          }
        }
        wait = message.ended ? wait : Math.min(wait, left);
      }
      othersMayArrive |=
          lane.announced.values().stream().anyMatch(it -> it.isWhole() && !it.withdrawn);
      update(lane);
    }
    return Math.min(wait, checkSilence(othersMayArrive ? silenceNanos : graceNanos, nowNanos));
  }

  /** A live receiver answers a withdrawal at once, even if its inbox is full. */
  private long checkSilence(long patienceNanos, long nowNanos) {
    long left = unansweredSinceNanos + patienceNanos - nowNanos;
    if (unanswered && left <= 0 && channel != null) {
      violation = "the peer has not answered the withdrawal of a message that timed out";
    }
    return unanswered && left > 0 ? left : Long.MAX_VALUE;
  }

  private void timeOut(Lane lane, Message message, boolean pastGrace) {
    if (lane.waiting.remove(message)) {
      fail(message, Fault.TIMEOUT, channel == null ? LATE + " while connecting" : LATE, false);
      return;
    }
    withdraw(lane, message);
    if (!message.isWhole() || pastGrace) {
      fail(message, Fault.TIMEOUT, LATE, message.isWhole());
    }
  }

  /** The message keeps its place in the window until the receiver acknowledges it. */
  private void withdraw(Lane lane, Message message) {
    if (!message.withdrawn) {
      message.withdrawn = true;
      lane.writing.remove(message);
      withdrawals.add(Frame.WITHDRAW, lane.inbox, message.id, 0, 0);
    }
  }

  /** Returns the bytes that it has written, or -1 if the channel has no room. */
  private int writeFrame(Channel to, Lane lane, long nowNanos) {
    boolean announces = lane.writing.isEmpty();
    Message message = announces ? lane.waiting.getFirst() : lane.writing.element();
    if (announces && message.deadlineNanos - nowNanos <= 0) {
      timeOut(lane, message, false);
      return 0;
    }
    boolean eager = message.length <= Frame.SMALL_BYTES || lane.announced.size() < lane.credit;
    int from = announces ? 0 : message.written;
    int bytes =
        announces && !eager ? 0 : Math.min(message.length - from, to.maxFrameBytes() - Frame.BYTES);
    long at = to.claim(Frame.BYTES + bytes);
    if (at == Channel.NO_ROOM) {
      return -1;
    }
    var frame = new Frame(to.sendBuffer(), at);
    if (!MemoryFaults.tryCopy(
        message.source.memory(),
        message.offset + from,
        frame.buffer(),
        frame.bodyOffset(),
        bytes)) {
      if (!lane.waiting.remove(message)) {
        withdraw(lane, message);
      }
      fail(message, Fault.INVALID, MemoryFaults.UNUSABLE, false);
      return 0;
    }
    if (announces) {
      announce(lane, frame, eager);
    } else {
      frame.set(Frame.DATA, 0, lane.inbox, message.id, from, 0);
    }
    to.commit();
    message.written = announces && !eager ? -1 : from + bytes;
    if (message.isWhole() && !announces) {
      lane.writing.remove();
    } else if (!message.isWhole() && announces && eager) {
      lane.writing.add(message);
    }
    return Frame.BYTES + bytes;
  }

  private void announce(Lane lane, Frame frame, boolean eager) {
    Message message = lane.waiting.removeFirst();
    message.id = ++lastId;
    lane.announced.put(message.id, message);
    int flags =
        (eager ? Frame.EAGER : 0) | (message.immediate.isPresent() ? Frame.HAS_IMMEDIATE : 0);
    frame.set(
        Frame.SEND, flags, lane.inbox, message.id, message.length, message.immediate.orElse(0));
  }

  private void onFrame(MemorySegment buffer, long offset, int length) {
    unanswered = false;
    var frame = new Frame(buffer, offset);
    Lane lane = length == Frame.BYTES ? lanes.get(frame.inbox()) : null;
    Message message = lane == null ? null : lane.announced.get(frame.id());
    if (lane == null
        || message == null
        || (frame.kind() != Frame.PULL && frame.kind() != Frame.ACK)) {
      violation = "the peer has sent a frame that answers no message";
      return;
    }
    lane.writing.remove(message);
    if (frame.kind() == Frame.ACK) {
      lane.announced.remove(message.id);
      lane.credit = frame.size();
      onVerdict(message, Verdict.of(frame.value()));
    } else if (!message.withdrawn) {
      message.written = 0;
      lane.writing.add(message);
    }
    update(lane);
  }

  private void onVerdict(Message message, Verdict verdict) {
    switch (verdict) {
      case DELIVERED -> {
        if (end(message)) {
          message.onCompleted(transport);
        }
      }
      case WITHDRAWN ->
          fail(message, Fault.TIMEOUT, LATE + " while the inbox had no free receive", false);
      case NO_INBOX -> fail(message, Fault.STALE_HANDLE, ReceiveQueue.CLOSED, false);
      case TOO_LONG ->
          fail(message, Fault.INVALID, "the message is longer than its inbox takes", false);
      case BAD_RECEIVE -> fail(message, Fault.INVALID, MemoryFaults.UNUSABLE, false);
      case LOST ->
          fail(message, Fault.TRANSPORT_ERROR, "the inbox failed as it took the message", true);
    }
  }

  /** Puts a lane in line if it has a frame to write, and forgets it if it has no message. */
  private void update(Lane lane) {
    if (lane.isEmpty()) {
      lanes.remove(lane.inbox, lane);
    } else if (!lane.inLine && lane.hasFrame()) {
      lane.inLine = true;
      line.add(lane);
    }
  }

  private void fail(Message message, Fault fault, String detail, boolean touched) {
    if (end(message)) {
      message.onFailed(fault, detail, touched);
    }
  }

  private boolean end(Message message) {
    boolean first = !message.ended;
    message.ended = true;
    size -= first ? 1 : 0;
    return first;
  }
}
