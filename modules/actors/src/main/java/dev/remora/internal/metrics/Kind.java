package dev.remora.internal.metrics;

import dev.remora.internal.model.Action;
import dev.remora.internal.transport.spi.Verb;

/** The values of the {@code operation} tag. */
enum Kind {
  PUT,
  GET,
  COPY,
  GET_ROWS,
  FETCH_ADD,
  COMPARE_SWAP,
  SEND,
  SIGNAL,
  AWAIT_ARRIVALS,
  BATCH,
  SEQUENCE,
  BROADCAST,
  FETCH;

  static Kind of(Action action) {
    return switch (action) {
      case Action.Move it ->
          it.kind() == Action.Kind.PUT ? PUT : it.kind() == Action.Kind.GET ? GET : COPY;
      case Action.Gather _ -> PUT;
      case Action.Scatter _ -> GET;
      case Action.Broadcast _ -> BROADCAST;
      case Action.Rows _ -> GET_ROWS;
      case Action.Atomic it -> it.verb() == Verb.FETCH_ADD ? FETCH_ADD : COMPARE_SWAP;
      case Action.Send it -> it.source() == null ? SIGNAL : SEND;
      case Action.Await _ -> AWAIT_ARRIVALS;
      case Action.Group it -> it.ordered() ? SEQUENCE : BATCH;
    };
  }
}
