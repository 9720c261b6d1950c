package dev.remora;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.HandleFormat;
import java.io.Serializable;
import org.apache.pekko.actor.Address;
import org.jspecify.annotations.Nullable;

/**
 * A handle to all or part of a region, on any node. Whoever holds it can reach that memory.
 *
 * <p>It is an immutable value, and works in any Jackson or Java-serialized message with no set-up.
 */
public final class RdmaBuffer implements Serializable {
  private final Handle handle;

  RdmaBuffer(Handle handle) {
    this.handle = handle;
  }

  /**
   * Reads what {@link #toBytes()} wrote.
   *
   * @throws IllegalArgumentException if the bytes are anything else
   */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static RdmaBuffer fromBytes(byte[] bytes) {
    return new RdmaBuffer(HandleFormat.read(bytes));
  }

  /** About 100 bytes that every later version of Remora can read. */
  @JsonValue
  public byte[] toBytes() {
    return HandleFormat.write(handle);
  }

  /**
   * The first byte's address as peers name it. It is no pointer, and is never used again with the
   * same {@link #rkey()}.
   */
  public long addr() {
    return handle.grant().base() + handle.offset();
  }

  /** The size in bytes. */
  public long size() {
    return handle.size();
  }

  /** The NIC's remote key, or zero if the owner uses no NIC. */
  public int rkey() {
    return handle.grant().rkey();
  }

  /** The node that has the memory. */
  public Address owner() {
    return handle.owner().address();
  }

  /** Whether the memory is a GPU's. */
  public boolean isGpu() {
    return handle.isGpu();
  }

  /** Whether the handle can only be a source. */
  public boolean isReadOnly() {
    return handle.readOnly();
  }

  /**
   * A handle to part of this one. It is a convenience and not a fence: its holder could work out
   * the handle that it was cut from.
   *
   * @throws IndexOutOfBoundsException if the range is not inside this handle
   */
  public RdmaBuffer slice(long offset, long size) {
    return new RdmaBuffer(handle.slice(offset, size));
  }

  Handle handle() {
    return handle;
  }

  private Object writeReplace() {
    return new SerialForm("buffer", toBytes());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RdmaBuffer that && handle.equals(that.handle);
  }

  @Override
  public int hashCode() {
    return handle.hashCode();
  }

  /** Leaves out the keys, so that a log gives nobody access. */
  @Override
  public String toString() {
    return handle.toString();
  }
}
