package dev.remora.internal.benchmarks.pair;

import java.util.List;
import java.util.Locale;

/** What the first node does to the second one, or to its memory. */
public enum Operation {
  PUT,
  GET,
  /** A {@code getRows} of many rows from random places. */
  ROWS,
  /** The first put into a new region. */
  FIRST_PUT,
  /** A stream of elements from the second node. */
  STREAM,
  /** A request, which the second node answers with bytes from its heap. */
  REPLY,
  /** An ordinary actor message, and its echo. */
  ROUND_TRIP,
  /** Ordinary actor messages, which are acknowledged in batches. */
  ONE_WAY,
  /** Round trips between many actors, which compute for each message. */
  BUSY,
  /** Nothing, after a few round trips. The CPU time is measured. */
  IDLE;

  /** The cases of ordinary actor messages, which use nothing of Remora's API. */
  public static final List<Operation> MESSAGES = List.of(ROUND_TRIP, ONE_WAY, BUSY, IDLE);

  public boolean isMessage() {
    return MESSAGES.contains(this);
  }

  /** Whether a plain thread runs one at a time, and no actor a window of them. */
  public boolean isSingle() {
    return this == FIRST_PUT || isOnHeap();
  }

  /** Whether its bytes start and end on the heap. */
  public boolean isOnHeap() {
    return this == STREAM || this == REPLY;
  }

  /** As users write it. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
