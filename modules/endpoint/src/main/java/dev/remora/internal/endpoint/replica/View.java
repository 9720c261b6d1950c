package dev.remora.internal.endpoint.replica;

import java.util.List;

/**
 * The nodes that every request must reach. The first leads.
 *
 * @param cluster random, and the same in all views that follow from one founding
 */
public record View(long cluster, long number, List<Seat> seats) {

  /** A node that has been in every view from the one with that number on. */
  public record Seat(NodeKey node, long since) {}

  NodeKey leader() {
    return seats.getFirst().node;
  }

  List<NodeKey> nodes() {
    return seats.stream().map(Seat::node).toList();
  }

  boolean has(NodeKey node) {
    return seats.stream().anyMatch(it -> it.node.equals(node));
  }

  /** Whether a node that has installed the table of that view has every acknowledged write. */
  boolean isComplete(NodeKey node, long installed) {
    return seats.stream().anyMatch(it -> it.node.equals(node) && it.since <= installed);
  }

  int majority() {
    return seats.size() / 2 + 1;
  }
}
