package dev.remora.internal.memory;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaRegion;
import dev.remora.internal.runtime.Promises;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;

/** A region as its user holds it. */
final class Region implements RdmaRegion {
  private final MemorySegment segment;
  private final RdmaBuffer buffer;
  private final Holding holding;
  private final ActorRef<Regions.Command> regions;
  private final Promises promises;

  Region(
      MemorySegment segment,
      RdmaBuffer buffer,
      Holding holding,
      ActorRef<Regions.Command> regions,
      Promises promises) {
    this.segment = segment;
    this.buffer = buffer;
    this.holding = holding;
    this.regions = regions;
    this.promises = promises;
  }

  @Override
  public MemorySegment segment() {
    return segment;
  }

  @Override
  public RdmaBuffer buffer() {
    return buffer;
  }

  @Override
  public CompletionStage<Done> release() {
    if (!holding.released.isDone()) {
      regions.tell(new Regions.Release(holding));
    }
    return whenReleased();
  }

  @Override
  public CompletionStage<Done> whenReleased() {
    return promises.of(holding.released);
  }

  @Override
  public String toString() {
    return "RdmaRegion(" + buffer + ")";
  }
}
