package dev.remora.internal.transport.message;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedMap;
import java.util.SequencedSet;
import java.util.stream.Stream;

/** An {@link Outbox}'s messages to one inbox. */
final class Lane {
  final long inbox;

  /** The messages that the receiver has not heard of, in their order. */
  final SequencedSet<Message> waiting = new LinkedHashSet<>();

  /** The messages that the receiver has not acknowledged, by id and in their order. */
  final SequencedMap<Long, Message> announced = new LinkedHashMap<>();

  /** The announced messages whose bytes are due. */
  final Deque<Message> writing = new ArrayDeque<>();

  /**
   * The receives that the inbox last had free. So many messages are sent without waiting for a
   * pull.
   */
  int credit = 1;

  /** Whether the lane is in its outbox's line for the channel. */
  boolean inLine;

  Lane(long inbox) {
    this.inbox = inbox;
  }

  boolean hasFrame() {
    return !writing.isEmpty() || (!waiting.isEmpty() && announced.size() < Frame.WINDOW);
  }

  boolean isEmpty() {
    return waiting.isEmpty() && announced.isEmpty();
  }

  /** The messages without a result, the oldest first. */
  List<Message> open() {
    return Stream.concat(announced.values().stream(), waiting.stream())
        .filter(it -> !it.ended)
        .toList();
  }

  /**
   * Forgets a lost channel. An inbox delivers in order, so nothing from the first incomplete
   * message on has arrived, and those messages wait for the next channel.
   *
   * @return the other messages without a result, which may have arrived
   */
  List<Message> rewind() {
    List<Message> open = announced.values().stream().filter(it -> !it.ended).toList();
    List<Message> unknown = open.stream().takeWhile(Message::isWhole).toList();
    open.subList(unknown.size(), open.size()).reversed().forEach(waiting::addFirst);
    announced.clear();
    writing.clear();
    credit = 1;
    return unknown;
  }
}
