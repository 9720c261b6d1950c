package dev.remora.internal.verbs;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.transport.message.Arrivals;
import dev.remora.internal.transport.message.Receive;
import org.jspecify.annotations.Nullable;

/** A message whose {@link Envelope} has come, on its way into a receive. */
final class IncomingMessage {
  final Envelope envelope;

  /** The buffer that has its datagram, until it has a receive. */
  final int buffer;

  @Nullable Receive receive;

  /** Its reads that have no completion. */
  int reads;

  private long bytesAskedFor;

  IncomingMessage(Envelope envelope, int buffer) {
    this.envelope = envelope;
    this.buffer = buffer;
    bytesAskedFor = Envelope.holds(envelope.length()) ? envelope.length() : 0;
  }

  boolean needsRead() {
    return bytesAskedFor < envelope.length();
  }

  /** Asks the sender's NIC for the next chunk. */
  void read(Requests requests, long id, long chunkBytes) {
    Receive into = requireNonNull(receive);
    long length = Math.min(chunkBytes, envelope.length() - bytesAskedFor);
    requests
        .read(id, envelope.rkey(), envelope.address() + bytesAskedFor)
        .local(
            into.grant().lkey(),
            into.grant().localAddress() + into.offset() + bytesAskedFor,
            length);
    bytesAskedFor += length;
    reads++;
  }

  void deliver(Arrivals arrivals) {
    arrivals.onArrival(requireNonNull(receive), envelope.length(), envelope.immediate());
  }
}
