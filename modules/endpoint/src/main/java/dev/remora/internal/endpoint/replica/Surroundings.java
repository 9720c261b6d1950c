package dev.remora.internal.endpoint.replica;

import java.util.Set;

/** A node, as its {@link Replica} sees it. No method calls the replica back before it returns. */
public interface Surroundings {
  NodeKey self();

  /** Only differences count, so clocks may show any time, and run up to a tenth apart. */
  long nanoTime();

  long randomLong();

  /** To this node too. */
  void send(NodeKey to, PeerMessage message);

  /** The other members of Pekko's cluster. */
  Set<NodeKey> members();

  /** Whether this node is the oldest member. */
  boolean isOldest();

  /** The cluster has given this node up. */
  void onExpelled();

  /** The table holds only writes that will never be undone, until the replica is next called. */
  void onCommitted(Table table);
}
