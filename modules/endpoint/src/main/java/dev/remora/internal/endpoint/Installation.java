package dev.remora.internal.endpoint;

import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What the build leaves beside Remora's jars. */
public final class Installation {
  private Installation() {}

  /** A file in the folder that holds the jar of that class. */
  public static Path beside(Class<?> type, String name) {
    try {
      return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI())
          .resolveSibling(name);
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * A class loader that adds Cluster Bootstrap. Those jars are of other Pekko versions, and every
   * actor system warns if they are on the class path.
   */
  public static ClassLoader withBootstrap() {
    Path folder = beside(Installation.class, "bootstrap");
    try (Stream<Path> files = Files.list(folder)) {
      List<URL> jars = new ArrayList<>();
      for (Path jar : files.sorted().toList()) {
        jars.add(jar.toUri().toURL());
      }
      return new URLClassLoader(jars.toArray(URL[]::new), Installation.class.getClassLoader());
    } catch (IOException e) {
      throw Problem.ofFile("list", folder, e);
    }
  }
}
