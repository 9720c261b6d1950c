package dev.remora.internal.endpoint.replica;

import java.util.List;
import java.util.Optional;

/**
 * A name and its value.
 *
 * @param value tells this value from the name's others
 * @param copies how many holders it should have, or {@link #ALL}
 * @param modifiedMillis for people only; no decision depends on it
 */
public record Entry(
    String name, long size, long value, int copies, List<Holder> holders, long modifiedMillis) {
  public static final int ALL = Integer.MAX_VALUE;

  /** The holder on that node, if there is one. */
  public Optional<Holder> holderOn(NodeKey node) {
    return holders.stream().filter(it -> it.node().equals(node)).findFirst();
  }

  public List<NodeKey> nodes() {
    return holders.stream().map(Holder::node).toList();
  }

  Entry withHolders(List<Holder> others) {
    return new Entry(name, size, value, copies, others, modifiedMillis);
  }

  /** At least its size in a message. */
  int weight() {
    return 100
        + 3 * name.length()
        + holders.stream().mapToInt(it -> 60 + it.node().address().length()).sum();
  }
}
