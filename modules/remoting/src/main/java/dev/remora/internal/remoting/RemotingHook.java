package dev.remora.internal.remoting;

import com.typesafe.config.ConfigException;
import dev.remora.internal.config.PekkoModules;
import dev.remora.internal.remoting.codec.RemotingSettings;
import dev.remora.internal.remoting.pekko.Seam;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import org.apache.pekko.ConfigurationException;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.remote.artery.RemoteInstrument;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Diverts a node's messages before it sends any. Pekko has no other place for that: an extension
 * starts only after the node has begun to join its cluster. As an instrument it does nothing.
 */
public final class RemotingHook extends RemoteInstrument {
  private static final Logger LOG = LoggerFactory.getLogger(RemotingHook.class);

  /** Artery makes an instance for each of its streams, and only the first has work to do. */
  private static final Map<ExtendedActorSystem, Outcome> OUTCOMES =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** What the hook has done on a system. */
  enum Outcome {
    NOT_RUN,
    STAYED_ON_ARTERY,
    DIVERTED
  }

  /** Called by Pekko. */
  public RemotingHook(ExtendedActorSystem system) {
    if (OUTCOMES.putIfAbsent(system, Outcome.STAYED_ON_ARTERY) != null) {
      return;
    }
    try {
      PekkoModules.check(system.dynamicAccess().classLoader());
      install(system, RemotingSettings.from(system.settings().config()));
    } catch (ConfigException | ConfigurationException _) {
      // Here it would only fail one of Artery's streams. The extension stops the system with it.
    }
  }

  static Outcome outcomeOn(ExtendedActorSystem system) {
    return OUTCOMES.getOrDefault(system, Outcome.NOT_RUN);
  }

  /** For Pekko's configurators, which are given a system's settings and not the system. */
  static ExtendedActorSystem systemWith(ActorSystem.Settings settings) {
    synchronized (OUTCOMES) {
      return OUTCOMES.keySet().stream()
          .filter(it -> it.settings().equals(settings))
          .findAny()
          .orElseThrow();
    }
  }

  private static void install(ExtendedActorSystem system, RemotingSettings settings) {
    if (!settings.enabled()) {
      return;
    }
    if (system.settings().config().getBoolean("pekko.remote.artery.advanced.test-mode")) {
      LOG.info(
          "Actor messages stay on Artery, because its test mode can cut off only its own"
              + " connections.");
      return;
    }
    Optional<String> misfit = Seam.findMisfit();
    try {
      if (misfit.isEmpty()) {
        Remoting.install(system, settings);
        OUTCOMES.put(system, Outcome.DIVERTED);
      }
    } catch (ReflectiveOperationException | LinkageError | RuntimeException e) {
      misfit = Optional.of(e.toString());
    }
    misfit.ifPresent(
        why ->
            LOG.warn(
                "Actor messages stay on Artery, with its size limit, because remora-remoting does"
                    + " not fit Pekko {} ({}). Use a Remora that supports it.",
                system.settings().ConfigVersion(),
                why));
  }

  /** Instruments that write metadata have identifiers from 0 to 31. */
  @Override
  public byte identifier() {
    return Byte.MAX_VALUE;
  }

  @Override
  public void remoteWriteMetadata(
      ActorRef recipient, Object message, ActorRef sender, ByteBuffer buffer) {}

  @Override
  public void remoteMessageSent(
      ActorRef recipient, Object message, ActorRef sender, int size, long time) {}

  @Override
  public void remoteReadMetadata(
      ActorRef recipient, Object message, ActorRef sender, ByteBuffer buffer) {}

  @Override
  public void remoteMessageReceived(
      ActorRef recipient, Object message, ActorRef sender, int size, long time) {}
}
