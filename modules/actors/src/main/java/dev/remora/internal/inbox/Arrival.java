package dev.remora.internal.inbox;

import dev.remora.RdmaArrival;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaInbox;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.GpuMemory;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.message.Receive;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.util.ByteString;

/** A message in a slot or a posted buffer, until its receiver releases it. */
final class Arrival implements RdmaArrival, DeadLetterSuppression {
  /** What all arrivals from one sender share. */
  record Source(RdmaInbox inbox, Address from, Receives receives) {}

  private final Source source;
  private final Receive receive;
  private final int length;
  private final OptionalInt immediate;
  private final AtomicBoolean released = new AtomicBoolean();

  Arrival(Source source, Receive receive, int length, OptionalInt immediate) {
    this.source = source;
    this.receive = receive;
    this.length = length;
    this.immediate = immediate;
  }

  @Override
  public RdmaInbox inbox() {
    return source.inbox;
  }

  @Override
  public Address from() {
    return source.from;
  }

  @Override
  public OptionalInt immediate() {
    return immediate;
  }

  @Override
  public int length() {
    return length;
  }

  @Override
  public ByteString bytes() {
    requireUnreleased();
    Grant grant = receive.grant();
    if (!grant.tryAcquire()) {
      throw new IllegalStateException("the memory of " + this + " has been released");
    }
    try {
      byte[] copy = copyOf(grant);
      // Another thread may have released the arrival, and the next message overwritten it.
      VarHandle.acquireFence();
      requireUnreleased();
      return ByteString.fromArrayUnsafe(copy);
    } finally {
      grant.release();
    }
  }

  @Override
  public RdmaBuffer buffer() {
    requireUnreleased();
    return source.receives.bufferOf(receive, length);
  }

  @Override
  public void release() {
    if (released.compareAndSet(false, true)) {
      source.receives.onReleased(receive);
    }
  }

  private byte[] copyOf(Grant grant) {
    GpuMemory gpu = grant.gpu();
    if (gpu == null) {
      return grant.memory().asSlice(receive.offset(), length).toArray(ValueLayout.JAVA_BYTE);
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment host = arena.allocate(length);
      gpu.read(receive.offset(), host);
      return host.toArray(ValueLayout.JAVA_BYTE);
    } catch (TransportException e) {
      throw new IllegalStateException(
          "the GPU memory of " + this + " cannot be read: " + e.getMessage(), e);
    }
  }

  private void requireUnreleased() {
    if (released.get()) {
      throw new IllegalStateException(this + " has been released; read it before release()");
    }
  }

  @Override
  public String toString() {
    return "RdmaArrival(%d bytes from %s%s)"
        .formatted(
            length,
            source.from,
            immediate.isPresent() ? ", immediate " + immediate.getAsInt() : "");
  }
}
