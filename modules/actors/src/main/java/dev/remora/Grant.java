package dev.remora;

import dev.remora.internal.model.RegionSpec;
import dev.remora.internal.model.Share;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What {@link RdmaRegion#share} lets a handle's holders do. An immutable value. */
public final class Grant {
  final Share share;

  private Grant(Share share) {
    this.share = share;
  }

  /** All of the region, as a source only. */
  public static Grant readOnly() {
    return new Grant(new Share(true, 0, Share.ALL, null));
  }

  /** All of the region, as a source or a target. */
  public static Grant readWrite() {
    return new Grant(new Share(false, 0, Share.ALL, null));
  }

  /** Only {@code size} bytes at {@code offset} in the region. Neither may be negative. */
  public Grant withRange(long offset, long size) {
    if (offset < 0 || size < 0) {
      throw new IllegalArgumentException("no range has " + size + " bytes at offset " + offset);
    }
    return new Grant(new Share(share.readOnly(), offset, size, share.lease()));
  }

  /**
   * The grant is revoked this long after it is made. The duration must be positive. The revocation
   * waits for this node's own operations on the grant, and on verbs peers can use it until those
   * have ended.
   */
  public Grant withLease(Duration lease) {
    return new Grant(
        new Share(share.readOnly(), share.offset(), share.size(), RegionSpec.checkedLease(lease)));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Grant that && share.equals(that.share);
  }

  @Override
  public int hashCode() {
    return share.hashCode();
  }

  @Override
  public String toString() {
    return "Grant(%s, %s bytes at %d, lease %s)"
        .formatted(
            share.readOnly() ? "read-only" : "read-write",
            share.size() == Share.ALL ? "all" : share.size(),
            share.offset(),
            share.lease());
  }
}
