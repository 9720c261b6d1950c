package dev.remora.internal.transport.message;

import dev.remora.internal.transport.spi.Channel;
import java.util.ArrayDeque;
import java.util.Deque;

/** The frames without a body that wait for room in a channel. */
final class ControlFrames {
  private record Waiting(int kind, long inbox, long id, int size, int value) {}

  private final Deque<Waiting> waiting = new ArrayDeque<>();

  void add(int kind, long inbox, long id, int size, int value) {
    waiting.add(new Waiting(kind, inbox, id, size, value));
  }

  boolean isEmpty() {
    return waiting.isEmpty();
  }

  void clear() {
    waiting.clear();
  }

  /** Commits as many as fit, and returns their number. */
  int writeTo(Channel channel) {
    int count = 0;
    for (; !waiting.isEmpty(); count++) {
      long at = channel.claim(Frame.BYTES);
      if (at == Channel.NO_ROOM) {
        break;
      }
      Waiting it = waiting.remove();
      new Frame(channel.sendBuffer(), at).set(it.kind, 0, it.inbox, it.id, it.size, it.value);
      channel.commit();
    }
    return count;
  }
}
