package dev.remora.internal.benchmarks.pair;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaOp;
import dev.remora.RdmaRegion;
import java.lang.foreign.MemorySegment;

/** Two regions of one size, one on each node of a {@link NodePair}. Its methods block. */
public final class RegionPair {
  private final NodePair nodes;
  private final RdmaRegion own;
  private final RdmaBuffer remote;

  RegionPair(NodePair nodes, RdmaRegion own, RdmaBuffer remote) {
    this.nodes = nodes;
    this.own = own;
    this.remote = remote;
  }

  /** This node's memory. */
  public MemorySegment own() {
    return own.segment();
  }

  /** Moves all of one region to the other. */
  public RdmaOp op(Operation operation) {
    return op(operation, remote.size());
  }

  /** Moves the first bytes of one region to the other. */
  public RdmaOp op(Operation operation, long bytes) {
    RdmaOp op =
        switch (operation) {
          case PUT -> RdmaOp.put(own.buffer().slice(0, bytes), remote);
          case GET -> RdmaOp.get(remote.slice(0, bytes), own.buffer());
        };
    return op.withTimeout(Waiter.patienceFor(bytes));
  }

  /** Gives the operation's source new contents, on the node that has it. */
  public void fillSource(Operation operation, long seed) {
    switch (operation) {
      case PUT -> Contents.fill(own(), seed);
      case GET ->
          nodes.ask(Keeper.Finished.class, remote.size(), to -> new Keeper.Fill(remote, seed, to));
    }
  }

  public String ownSha256() {
    return Contents.sha256(own());
  }

  /** Computed by the second node, from its own memory. */
  public String remoteSha256() {
    return nodes
        .ask(Keeper.Digested.class, remote.size(), to -> new Keeper.Digest(remote, to))
        .sha256();
  }

  public void release() {
    nodes.await(own.release());
    nodes.ask(Keeper.Finished.class, remote.size(), to -> new Keeper.Release(remote, to));
  }
}
