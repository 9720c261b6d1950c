package dev.remora.internal.config;

import com.fasterxml.jackson.core.Version;
import com.fasterxml.jackson.databind.Module;
import com.fasterxml.jackson.databind.module.SimpleModule;
import org.apache.pekko.ConfigurationException;

/**
 * Gives the fix when a build has mixed Jackson's versions, as Maven does when two libraries ask for
 * different ones. It is the first module of Pekko's mappers, and adds nothing to them.
 */
public final class JacksonVersions extends SimpleModule {
  private static final String SCALA_MODULE =
      "com.fasterxml.jackson.module.scala.DefaultScalaModule";

  /** Earlier ones ignore some annotations on the components of records. */
  private static final int OLDEST_MINOR = 15;

  /** Throws if the parts of Jackson that Remora's own mapper builds on are too old for it. */
  public static void checkCbor() {
    Version cbor = com.fasterxml.jackson.dataformat.cbor.PackageVersion.VERSION;
    Version core = com.fasterxml.jackson.core.json.PackageVersion.VERSION;
    Version databind = com.fasterxml.jackson.databind.cfg.PackageVersion.VERSION;
    if (databind.getMinorVersion() < OLDEST_MINOR) {
      throw new ConfigurationException(
          "Remora needs Jackson 2.%d or later, and the class path has jackson-databind %s; import a newer com.fasterxml.jackson:jackson-bom into your build"
              .formatted(OLDEST_MINOR, databind));
    }
    if (core.getMinorVersion() < cbor.getMinorVersion()) {
      throw mixed(core, cbor);
    }
  }

  /** Jackson's Scala module is about to refuse any other minor version than its own. */
  @Override
  public void setupModule(SetupContext context) {
    try {
      Version scala =
          Class.forName(SCALA_MODULE)
              .asSubclass(Module.class)
              .getConstructor()
              .newInstance()
              .version();
      if (scala.getMinorVersion() != context.getMapperVersion().getMinorVersion()) {
        throw mixed(context.getMapperVersion(), scala);
      }
    } catch (ReflectiveOperationException _) {
      // The application has left the Scala module out.
    }
  }

  private static ConfigurationException mixed(Version one, Version other) {
    return new ConfigurationException(
        "The class path has %s %s beside %s %s; import com.fasterxml.jackson:jackson-bom:%s into your build, so that all of Jackson has one version"
            .formatted(
                one.getArtifactId(),
                one,
                other.getArtifactId(),
                other,
                one.getMinorVersion() > other.getMinorVersion() ? one : other));
  }
}
