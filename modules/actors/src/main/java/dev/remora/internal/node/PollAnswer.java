package dev.remora.internal.node;

import static dev.remora.internal.value.Values.VALUES;

import dev.remora.RdmaPolled;
import dev.remora.RdmaResult;
import dev.remora.RdmaTicket;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** An {@link RdmaPolled} in the making. */
final class PollAnswer {
  final Map<RdmaTicket, RdmaResult> results = new LinkedHashMap<>();
  final List<RdmaTicket> pending = new ArrayList<>();
  final List<RdmaTicket> unknown = new ArrayList<>();

  private final int maxResults;

  PollAnswer(int maxResults) {
    this.maxResults = maxResults;
  }

  boolean isFull() {
    return results.size() >= maxResults;
  }

  void add(RdmaPolled part) {
    results.putAll(part.results());
    pending.addAll(part.pending());
    unknown.addAll(part.unknown());
  }

  RdmaPolled build() {
    return VALUES.polled(results, pending, unknown);
  }
}
