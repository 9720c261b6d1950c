package dev.remora.internal.benchmarks.pair;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaOp;
import dev.remora.RdmaPublication;
import dev.remora.RdmaRegion;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletionStage;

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

  public RdmaBuffer ownBuffer() {
    return own.buffer();
  }

  public RdmaBuffer remoteBuffer() {
    return remote;
  }

  /** Moves all of one region to the other. */
  public RdmaOp op(Operation operation) {
    return patient(part(operation, 0, remote.size()));
  }

  /** Moves a range of one region to the same place in the other. */
  public RdmaOp part(Operation operation, long offset, long bytes) {
    RdmaBuffer here = own.buffer().slice(offset, bytes);
    RdmaBuffer there = remote.slice(offset, bytes);
    return operation == Operation.GET ? RdmaOp.get(there, here) : RdmaOp.put(here, there);
  }

  public RdmaOp rows(long[] offsets, int rowBytes) {
    return patient(RdmaOp.getRows(remote, offsets, rowBytes, own.buffer()));
  }

  /** With time enough for all of a region, on any machine. */
  public RdmaOp patient(RdmaOp op) {
    return op.withTimeout(Waiter.patienceFor(remote.size()));
  }

  /** The same region here, and a new one there. */
  public RegionPair withUntouchedRemote() {
    return new RegionPair(nodes, own, nodes.allocateRemote(remote.size(), false));
  }

  /** The same region here, and a new one on the second node of another pair of this node. */
  public RegionPair withRemoteOn(NodePair other) {
    return new RegionPair(other, own, other.allocateRemote(remote.size(), true));
  }

  /** Has the second node fetch into its region. This method does not block. */
  public CompletionStage<?> startFetch(RdmaPublication publication) {
    return nodes.startAsking(
        Keeper.Finished.class, remote.size(), to -> new Keeper.Fetch(publication, remote, to));
  }

  public NodePair nodes() {
    return nodes;
  }

  public void checkEqual() {
    Mismatch.check("the second node's region", remoteSha256(), "this node's", ownSha256());
  }

  /** Gives the operation's source new contents, on the node that has it. */
  public void fillSource(Operation operation, long seed) {
    if (operation == Operation.GET) {
      nodes.ask(Keeper.Finished.class, remote.size(), to -> new Keeper.Fill(remote, seed, to));
    } else {
      Contents.fill(own(), seed);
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

  /** Computed by the second node, from its own memory. */
  public long remoteCrc32() {
    return nodes.ask(Keeper.Summed.class, remote.size(), to -> new Keeper.Sum(remote, to)).crc32();
  }

  public void release() {
    nodes.await(own.release());
    releaseRemote();
  }

  public void releaseRemote() {
    nodes.ask(Keeper.Finished.class, remote.size(), to -> new Keeper.Release(remote, to));
  }
}
