package dev.remora.internal.poller;

import dev.remora.RdmaManager;
import dev.remora.internal.transport.spi.Link;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.jspecify.annotations.Nullable;

/**
 * What a poller tells a path's peer actor, by way of the manager. A call that waits for the kernel
 * is never made on a polling thread, so the path lends its carrier to the peer actor for that, and
 * does nothing until {@link Path#takeBack()}.
 */
public sealed interface PathEvent extends RdmaManager.Command, DeadLetterSuppression {
  Path path();

  /** The path has work and no carrier. It is answered by {@code attach} or {@code refuse}. */
  record Wanted(OutboundPath<?> path) implements PathEvent {}

  /**
   * Lends a carrier that must be closed.
   *
   * @param unfit whether it worked, but its transport cannot do some of the work
   */
  record Lost(Path path, String why, boolean unfit) implements PathEvent {}

  /** Answers a probe, and lends the link if there is one. */
  record Probed(TransferPath path, @Nullable Link link) implements PathEvent {}

  /** The path has been closed, and holds nothing any more. */
  record Closed(Path path) implements PathEvent {}
}
