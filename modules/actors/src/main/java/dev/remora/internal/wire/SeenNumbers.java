package dev.remora.internal.wire;

import dev.remora.internal.model.NodeId;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Tells the first copy of each {@link Wire.Twice} from the second. Not thread-safe. */
public final class SeenNumbers {
  /** A copy that so many newer messages have overtaken is taken for a second one. */
  static final int REMEMBERED = 16_384;

  private final Map<Long, NavigableSet<Long>> bySender = new HashMap<>();

  public boolean isNew(NodeId sender, long number) {
    NavigableSet<Long> seen = bySender.computeIfAbsent(sender.incarnation(), _ -> new TreeSet<>());
    if ((seen.size() == REMEMBERED && number < seen.first()) || !seen.add(number)) {
      return false;
    }
    if (seen.size() > REMEMBERED) {
      seen.pollFirst();
    }
    return true;
  }

  public void forget(long incarnation) {
    bySender.remove(incarnation);
  }
}
