package dev.remora.internal.manager;

import dev.remora.Rdma;
import dev.remora.internal.config.Settings;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Extension;
import org.apache.pekko.actor.typed.ExtensionId;

/**
 * Starts Remora with its actor system, because a node must answer its peers before anything on it
 * has asked for the extension. Pekko loads it through {@code reference.conf}.
 */
public final class Autostart extends ExtensionId<Extension> {
  private static final Autostart INSTANCE = new Autostart();

  private Autostart() {}

  /** Pekko looks this method up by its name. */
  public static Autostart getInstance() {
    return INSTANCE;
  }

  @Override
  public Extension createExtension(ActorSystem<?> system) {
    return Settings.isEnabled(system.settings().config()) ? Rdma.get(system) : new Extension() {};
  }
}
