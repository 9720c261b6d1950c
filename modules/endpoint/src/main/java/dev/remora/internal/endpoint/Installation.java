package dev.remora.internal.endpoint;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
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

  public static boolean hasBootstrap() {
    return Installation.class.getResource(
            "/org/apache/pekko/management/cluster/bootstrap/ClusterBootstrap.class")
        != null;
  }

  /**
   * A class loader for the whole program, in which Cluster Bootstrap and its own version of Pekko
   * take the place of the class path's. Pekko's modules must all have one version.
   */
  public static URLClassLoader withBootstrap() {
    Path folder = beside(Installation.class, "bootstrap");
    try (Stream<Path> files = Files.list(folder)) {
      Stream<Path> others =
          Pattern.compile(File.pathSeparator)
              .splitAsStream(System.getProperty("java.class.path"))
              .map(Path::of)
              .filter(it -> !String.valueOf(it.getFileName()).startsWith("pekko-"));
      List<URL> jars = new ArrayList<>();
      for (Path jar : Stream.concat(files.sorted(), others).toList()) {
        jars.add(jar.toUri().toURL());
      }
      return new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    } catch (IOException e) {
      throw Problem.ofFile("list", folder, e);
    }
  }
}
