package dev.remora.it.fault;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.Set;

/** The model of one publication. Its source's cell is busy until it has been withdrawn. */
final class Publication {
  enum State {
    PUBLISHING,
    OPEN,
    WITHDRAWING,
    /** A withdrawal has failed, or lost its node, and may have had its effect. */
    IN_DOUBT,
    WITHDRAWN
  }

  final Operation.End source;
  final MemorySegment bytes;

  /** The nodes that keep a whole copy in a region of its own, which nothing changes. */
  final Set<Child> holders = new HashSet<>();

  State state = State.PUBLISHING;
  String handle;
  int fetchesLeft;
  int fetching;

  Publication(Operation.End source, long size, int fetches) {
    this.source = source;
    MemorySegment range = source.cell().region.expected.asSlice(source.offset(), size);
    bytes = MemorySegment.ofArray(range.toArray(JAVA_BYTE));
    fetchesLeft = fetches;
  }

  Child publisher() {
    return source.cell().region.owner;
  }

  long size() {
    return bytes.byteSize();
  }

  long checksum() {
    return Contents.checksum(bytes, 0, 0, 0, size());
  }

  /** Whether it is open, and its source or a whole copy is surely there. */
  boolean isAvailable() {
    return state == State.OPEN
        && (source.handle().isSurelyLive() || holders.stream().anyMatch(it -> !it.isGone()));
  }

  boolean hasOutlivedItsPublisher() {
    return publisher().isGone() && isAvailable();
  }

  @Override
  public String toString() {
    return "the publication of %d bytes from %s at %d"
        .formatted(size(), source.cell().region, source.offset());
  }
}
