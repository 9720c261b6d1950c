package dev.remora.internal.memory;

import static dev.remora.RdmaInternals.handleOf;
import static java.util.Objects.requireNonNull;

import dev.remora.Grant;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaInternals;
import dev.remora.RdmaRegion;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.RegionSpec;
import dev.remora.internal.model.Share;
import dev.remora.internal.runtime.Promises;
import dev.remora.internal.runtime.Stages;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;

/** The user's view of a region. Its requests go to the {@link Regions} actor. */
public final class Region implements RdmaRegion {
  private final MemorySegment segment;
  private final RdmaBuffer buffer;
  private final RegionState state;
  private final ActorRef<RegionCommand> regions;
  private final Promises promises;

  Region(
      MemorySegment segment,
      RdmaBuffer buffer,
      RegionState state,
      ActorRef<RegionCommand> regions,
      Promises promises) {
    this.segment = segment;
    this.buffer = buffer;
    this.state = state;
    this.regions = regions;
    this.promises = promises;
  }

  /** A view through which nobody can write to the region. */
  public CompletableFuture<RdmaRegion> readOnly() {
    Share share = RdmaInternals.shareOf(Grant.readOnly());
    return Stages.<RegionCommand, RdmaBuffer>ask(
            regions, reply -> new RegionCommand.AddGrant(state, segment, share, reply))
        .thenApply(handle -> new Region(segment.asReadOnly(), handle, state, regions, promises));
  }

  RegionState state() {
    return state;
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
  public CompletionStage<RdmaBuffer> share(Grant grant) {
    Share share = RdmaInternals.shareOf(requireNonNull(grant, "grant"));
    return promises.ask(
        reply -> regions.tell(new RegionCommand.AddGrant(state, segment, share, reply)),
        this::revoke);
  }

  @Override
  public CompletionStage<Done> revoke(RdmaBuffer grant) {
    Handle handle = handleOf(requireNonNull(grant, "grant"));
    return promises.ask(reply -> regions.tell(new RegionCommand.Revoke(state, handle, reply)));
  }

  @Override
  public CompletionStage<RdmaBuffer> handOver(Duration lease) {
    RegionSpec.checkedLease(lease);
    return promises.ask(
        reply -> regions.tell(new RegionCommand.HandOver(state, segment, lease, reply)),
        _ -> release());
  }

  @Override
  public CompletionStage<Done> release() {
    if (!state.released.isDone()) {
      regions.tell(new RegionCommand.Release(state));
    }
    return whenReleased();
  }

  @Override
  public CompletionStage<Done> whenReleased() {
    return promises.of(state.released);
  }

  @Override
  public String toString() {
    return "RdmaRegion(" + buffer + ")";
  }
}
