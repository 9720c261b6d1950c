package dev.remora.internal.model;

import dev.remora.internal.transport.memory.GrantRef;

/**
 * The content of an {@code RdmaBuffer}: {@code size} bytes at {@code offset} in a grant.
 *
 * @param pinned whether the handle's operation has pinned the grant already, so that its steps may
 *     use the grant while a release waits. No such handle leaves the node.
 */
public record Handle(NodeId owner, GrantRef grant, long offset, long size, boolean pinned) {
  public Handle(NodeId owner, GrantRef grant, long offset, long size) {
    this(owner, grant, offset, size, false);
  }

  public boolean readOnly() {
    return grant.readOnly();
  }

  public boolean isGpu() {
    return grant.home().isGpu();
  }

  /** A handle to the whole grant. */
  public Handle whole() {
    return new Handle(owner, grant, 0, grant.size(), pinned);
  }

  public Handle slice(long sliceOffset, long sliceSize) {
    if (sliceOffset < 0 || sliceSize < 0 || sliceOffset > size - sliceSize) {
      throw new IndexOutOfBoundsException(
          "a slice of %d bytes at offset %d does not fit in a buffer of %d bytes"
              .formatted(sliceSize, sliceOffset, size));
    }
    return new Handle(owner, grant, offset + sliceOffset, sliceSize, pinned);
  }

  @Override
  public String toString() {
    return "RdmaBuffer(%d bytes at 0x%x on %s%s)"
        .formatted(size, grant.base() + offset, owner, readOnly() ? ", read-only" : "");
  }
}
