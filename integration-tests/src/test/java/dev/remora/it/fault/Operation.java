package dev.remora.it.fault;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Optional;

/** One put, get or copy, and what its result must mean. */
record Operation(Kind kind, Child submitter, End source, End target, long size, Duration timeout) {
  enum Kind {
    PUT,
    GET,
    COPY
  }

  /** The offset counts from the start of the region. */
  record End(Handle handle, Region.Cell cell, long offset) {
    boolean isOn(Child node) {
      return cell.region.owner.equals(node);
    }

    String slice(long size) {
      return handle.slice(offset, size);
    }
  }

  /** The target's handle may be longer than the source, by {@code spare} bytes. */
  String request(Shape shape, long spare, boolean asMessage) {
    return "run MOVE %s %s %s %s %d %b"
        .formatted(
            shape,
            kind,
            source.handle.slice(source.offset, size),
            target.handle.slice(target.offset, size + spare),
            timeout.toNanos(),
            asMessage);
  }

  boolean isForwarded() {
    return switch (kind) {
      case PUT -> !source.isOn(submitter);
      case GET -> !target.isOn(submitter);
      case COPY -> !source.isOn(submitter) && !target.isOn(submitter);
    };
  }

  boolean hasLiveHandles() {
    return source.handle.isSurelyLive() && target.handle.isSurelyLive();
  }

  /** The name of the rule by which it must fail and change nothing, if it is begun now. */
  Optional<String> forbiddenBy() {
    if (source.handle.isSurelyDead() || target.handle.isSurelyDead()) {
      return Optional.of("dead handle");
    }
    return target.handle.readOnly ? Optional.of("read-only target") : Optional.empty();
  }

  void applyToModel() {
    MemorySegment.copy(
        source.cell.region.expected,
        source.offset,
        target.cell.region.expected,
        target.offset,
        size);
  }

  void leaveUnknown() {
    boolean ownEnd = !isForwarded() && target.isOn(submitter);
    target.cell.hole =
        new Region.Hole(target.offset, target.offset + size, ownEnd ? null : target.handle);
  }

  @Override
  public String toString() {
    return "%s of %d bytes from %s at %d to %s at %d, submitted by %s with timeout %s"
        .formatted(
            kind,
            size,
            source.cell.region,
            source.offset,
            target.cell.region,
            target.offset,
            submitter,
            timeout);
  }
}
