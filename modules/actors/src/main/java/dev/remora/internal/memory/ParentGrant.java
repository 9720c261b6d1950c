package dev.remora.internal.memory;

import java.util.Optional;

/**
 * A grant of a whole region, whose NIC registration the region's other grants share.
 *
 * <p>A registration runs out of keys for memory windows after 255 have been closed. The region is
 * then registered again at new addresses, unless its grants are so small that registering each of
 * them costs less. Only the {@link Regions} actor uses this class.
 */
final class ParentGrant {
  /** A grant of at least this fraction of the region justifies registering the region again. */
  private static final int SMALLEST_FRACTION = 256;

  /** A registration pins at least this much. */
  private static final long PAGE_BYTES = 4096;

  private final RegisteredGrant first;
  private RegisteredGrant current;
  private boolean renewable;

  ParentGrant(RegisteredGrant first) {
    this.first = first;
    current = first;
  }

  RegisteredGrant current() {
    return current;
  }

  /** Whether a new grant of that size can be a memory window. */
  boolean takesWindow(long size) {
    boolean takes = size > 0 && hasWindows();
    renewable |= takes;
    return takes;
  }

  /**
   * Whether to register the region again for a grant of that size. True at most once for each
   * parent, when its windows are used up.
   */
  boolean tryBeginRenewal(long size) {
    boolean due =
        renewable
            && !hasWindows()
            && Math.max(size, PAGE_BYTES) >= current.size() / SMALLEST_FRACTION;
    renewable &= !due;
    return due;
  }

  /**
   * Returns the old parent, for the caller to withdraw; empty if that is the region's own grant.
   */
  Optional<RegisteredGrant> replace(RegisteredGrant next) {
    RegisteredGrant old = current;
    current = next;
    return old.equals(first) ? Optional.empty() : Optional.of(old);
  }

  private boolean hasWindows() {
    return current.grant().takesWindows() && !current.grant().isRevoked();
  }
}
