package dev.remora.internal.manager;

import dev.remora.Rdma;
import dev.remora.internal.config.JacksonVersions;
import dev.remora.internal.config.PekkoModules;
import dev.remora.internal.config.Settings;
import dev.remora.internal.model.Cbor;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.ExtensionId;

/** Names the extension to Pekko. */
public final class RdmaExtensionId extends ExtensionId<Rdma> {
  private static final RdmaExtensionId INSTANCE = new RdmaExtensionId();

  private RdmaExtensionId() {}

  public static RdmaExtensionId getInstance() {
    return INSTANCE;
  }

  @Override
  public Rdma createExtension(ActorSystem<?> system) {
    if (!Settings.isEnabled(system.settings().config())) {
      throw new IllegalStateException(
          "Remora is switched off in this actor system; set remora.enabled = on to use it");
    }
    PekkoModules.check(system.dynamicAccess().classLoader());
    JacksonVersions.checkCbor();
    Cbor.load();
    return Assembly.start(system);
  }
}
