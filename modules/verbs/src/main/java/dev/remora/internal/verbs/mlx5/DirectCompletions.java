package dev.remora.internal.verbs.mlx5;

import dev.remora.internal.verbs.core.WatchedQueue;
import dev.remora.internal.verbs.rc.SendCompletions;
import org.jspecify.annotations.Nullable;

/** The completions of a link that has its completion queue to itself, and reads the ring. */
final class DirectCompletions extends SendCompletions {
  private final WatchedQueue watched;
  private final Mlx5Completions ring;

  DirectCompletions(WatchedQueue watched, Mlx5Completions ring) {
    super(0);
    this.watched = watched;
    this.ring = ring;
  }

  @Override
  protected void poll() {
    for (int count = ring.poll(); count > 0; count = ring.poll()) {
      for (int i = 0; i < count; i++) {
        record(ring, i);
      }
    }
  }

  @Override
  protected void pollForClose() {
    poll();
  }

  @Override
  protected @Nullable String arm(Runnable wake, boolean busy) {
    return watched.arm(wake, ring);
  }

  @Override
  protected void destroy() {
    watched.close();
  }
}
