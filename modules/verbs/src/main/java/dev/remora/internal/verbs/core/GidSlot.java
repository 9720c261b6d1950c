package dev.remora.internal.verbs.core;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A GID, and its place in its port's table. */
public record GidSlot(int index, Gid gid) {
  /** A path names its source GID in one byte, so later slots are of no use. */
  static final int USABLE_SLOTS = 256;

  /**
   * The best GID of a table whose empty slots are null; of equals, the first. A table that a NIC
   * shares among network namespaces lists the addresses of them all, so within a protocol those
   * that are {@code own} come first.
   */
  public static Optional<GidSlot> best(
      int slots, Function<Integer, @Nullable Gid> table, Predicate<Gid> own) {
    Comparator<Gid> order =
        Comparator.comparing((Gid gid) -> gid.kind() != Gid.Kind.ROCE_V2)
            .thenComparing(gid -> !own.test(gid))
            .thenComparing(Gid.PREFERENCE);
    GidSlot best = null;
    for (int index = 0; index < Math.min(slots, USABLE_SLOTS); index++) {
      Gid gid = table.apply(index);
      if (gid != null && (best == null || order.compare(gid, best.gid) < 0)) {
        best = new GidSlot(index, gid);
      }
      // InfiniBand's first GID is the port's own, and the others are aliases.
      if (gid != null && gid.kind() == Gid.Kind.INFINIBAND) {
        break;
      }
    }
    return Optional.ofNullable(best);
  }

  /** The slots that are not empty. */
  public static List<GidSlot> all(int slots, Function<Integer, @Nullable Gid> table) {
    List<GidSlot> filled = new ArrayList<>();
    for (int index = 0; index < Math.min(slots, USABLE_SLOTS); index++) {
      Gid gid = table.apply(index);
      if (gid != null) {
        filled.add(new GidSlot(index, gid));
      }
    }
    return filled;
  }

  @Override
  public String toString() {
    return index + " = " + gid + " " + gid.scope().word();
  }
}
