package dev.remora.internal.manager;

import dev.remora.Rdma;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.ExtensionId;

/** Names the extension to Pekko, which loads it at start through {@code reference.conf}. */
public final class RdmaExtensionId extends ExtensionId<Rdma> {
  private static final RdmaExtensionId INSTANCE = new RdmaExtensionId();

  private RdmaExtensionId() {}

  /** Pekko looks this method up by its name. */
  public static RdmaExtensionId getInstance() {
    return INSTANCE;
  }

  @Override
  public Rdma createExtension(ActorSystem<?> system) {
    return Assembly.start(system);
  }
}
