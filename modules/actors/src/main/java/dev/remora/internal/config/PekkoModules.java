package dev.remora.internal.config;

import java.util.List;
import org.apache.pekko.ConfigurationException;
import org.apache.pekko.actor.AbstractExtensionId;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.Extension;
import org.apache.pekko.actor.ExtensionIdProvider;

/**
 * Names the modules of Pekko that an application must add. Remora brings none, because only the
 * application knows their version and their Scala build. This is a classic extension, so that Pekko
 * loads it also where the typed actors are missing.
 */
public final class PekkoModules extends AbstractExtensionId<Extension>
    implements ExtensionIdProvider {
  private static final List<String> NEEDED =
      List.of(
          "org/apache/pekko/actor/typed/ActorSystem.class",
          "org/apache/pekko/cluster/Cluster.class");

  /** Throws if one is missing. */
  public static void check(ClassLoader loader) {
    if (NEEDED.stream().anyMatch(it -> loader.getResource(it) == null)) {
      throw new ConfigurationException(
          "Remora needs pekko-actor-typed and pekko-cluster; add the dependency"
              + " org.apache.pekko:pekko-cluster-typed, in the version and Scala build of your"
              + " other Pekko modules");
    }
  }

  @Override
  public PekkoModules lookup() {
    return this;
  }

  @Override
  public Extension createExtension(ExtendedActorSystem system) {
    // Also with remora.enabled = off, because the serializers need them for a handle that arrives.
    check(system.dynamicAccess().classLoader());
    return new Extension() {};
  }
}
