package dev.remora.internal.remoting;

import com.typesafe.config.Config;
import dev.remora.internal.remoting.codec.RemotingSettings;
import dev.remora.internal.remoting.pekko.Artery;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Extension;
import org.apache.pekko.actor.typed.ExtensionId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finishes what {@link RemotingHook} has begun. Pekko loads it at start, through {@code
 * reference.conf}.
 */
public final class RemotingExtensionId extends ExtensionId<Extension> {
  private static final Logger LOG = LoggerFactory.getLogger(RemotingExtensionId.class);
  private static final RemotingExtensionId INSTANCE = new RemotingExtensionId();

  private RemotingExtensionId() {}

  /** Pekko looks this method up by its name. */
  public static RemotingExtensionId getInstance() {
    return INSTANCE;
  }

  @Override
  public Extension createExtension(ActorSystem<?> typed) {
    var system = (ExtendedActorSystem) typed.classicSystem();
    Config config = system.settings().config();
    if (RemotingSettings.from(config).enabled() && typed.address().hasGlobalScope()) {
      if (!config.getBoolean("pekko.remote.artery.enabled")) {
        LOG.warn(
            "remora-remoting does nothing under classic remoting. Set pekko.remote.artery.enabled ="
                + " on.");
      } else if (RemotingHook.outcomeOn(system) == RemotingHook.Outcome.NOT_RUN) {
        LOG.warn(
            "Actor messages stay on Artery, with its size limit, because"
                + " pekko.remote.artery.advanced.instruments has been replaced. Add to that list"
                + " with +=, or list \"{}\" in it.",
            RemotingHook.class.getName());
      } else if (RemotingHook.outcomeOn(system) == RemotingHook.Outcome.DIVERTED) {
        ((Remoting) Artery.diversionOf(system)).connect(typed);
      }
    }
    return new Extension() {};
  }
}
