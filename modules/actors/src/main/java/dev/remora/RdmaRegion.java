package dev.remora;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.annotation.DoNotInherit;

/** Memory of this node that others can reach. It stays here; mail its {@link #buffer()}. */
@DoNotInherit
public interface RdmaRegion {
  /**
   * The memory. Once an allocated region is released, using it throws. That of a GPU always does.
   */
  MemorySegment segment();

  /** The handle to all of the region. */
  RdmaBuffer buffer();

  /**
   * Makes a handle with its own range, access and life. No holder can widen it, whatever it does to
   * the handle's bytes. On a NIC each is a registration of its own, and counts against memlock.
   */
  CompletionStage<RdmaBuffer> share(Grant grant);

  /**
   * Kills one of this region's handles, with all its copies and slices; the others live on. Waits
   * as {@link #release()} does, and no byte moves through the handle afterwards. May be called
   * again.
   */
  CompletionStage<Done> revoke(RdmaBuffer grant);

  /**
   * Lets another node decide when this region is freed. Mail the returned handle; its receiver
   * calls {@link Rdma#release} with it when it has finished. If nobody does, the region is freed
   * after {@code lease}. Its owner and any earlier lease no longer apply, so the actor that made it
   * may stop.
   */
  CompletionStage<RdmaBuffer> handOver(Duration lease);

  /**
   * Kills every handle to the region, and frees it if it was allocated. Waits for this node's
   * operations on it and cuts off those of other nodes. May be called again.
   *
   * @return the same as {@link #whenReleased()}
   */
  CompletionStage<Done> release();

  /** Completes when the region has been released, for any reason. No byte moves afterwards. */
  CompletionStage<Done> whenReleased();
}
