package dev.remora;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.annotation.DoNotInherit;

/** Memory of this node that others can reach. It stays here; mail its {@link #buffer()}. */
@DoNotInherit
public interface RdmaRegion {
  /** The memory. Once an allocated region is released, using it throws. */
  MemorySegment segment();

  /** The handle to all of the region. */
  RdmaBuffer buffer();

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
