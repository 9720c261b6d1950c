package dev.remora.internal.submit;

import dev.remora.RdmaInternals;
import dev.remora.RdmaPolled;
import dev.remora.RdmaResult;
import dev.remora.RdmaTicket;
import dev.remora.internal.wire.WireSizes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Builds an {@link RdmaPolled} of bounded size. */
final class PollAnswer {
  private static final int TICKET_BYTES = 128;

  final Map<RdmaTicket, RdmaResult> results = new LinkedHashMap<>();
  final List<RdmaTicket> pending = new ArrayList<>();
  final List<RdmaTicket> unknown = new ArrayList<>();

  private final long maxBytes;
  private long bytes;

  /** {@code maxBytes} is the most for one result. The answer is full at half of that. */
  PollAnswer(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  boolean isFull() {
    return bytes >= maxBytes / 2;
  }

  void add(RdmaTicket ticket, RdmaResult result) {
    RdmaResult fitted = WireSizes.fit(result, maxBytes);
    results.put(ticket, fitted);
    bytes += WireSizes.of(fitted, maxBytes) + TICKET_BYTES;
  }

  void add(RdmaPolled part) {
    part.results().forEach(this::add);
    pending.addAll(part.pending());
    unknown.addAll(part.unknown());
  }

  RdmaPolled build() {
    return RdmaInternals.polled(results, pending, unknown);
  }
}
