package dev.remora.internal.verbs;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Builds {@code provider.c} and {@code loop.c}, and starts a JVM that has them for libraries. */
final class NothingProvider {
  static final String LIBRARY = "libibverbs.so.1";
  static final String LOOP_LIBRARY = "libloop.so";

  private NothingProvider() {}

  /** Takes an empty folder, then flags for the measuring JVM. Prints the table of costs. */
  public static void main(String[] args) throws IOException {
    System.out.println(measureIn(Path.of(args[0]), Arrays.copyOfRange(args, 1, args.length)));
  }

  /** Returns what {@link VerbsCost} prints. */
  static String measureIn(Path folder, String... jvmFlags) throws IOException {
    compile(folder, "provider.c", LIBRARY, "-Wl,-soname," + LIBRARY);
    compile(folder, "loop.c", LOOP_LIBRARY, folder.resolve(LIBRARY).toString());
    // Of two values for a flag the later holds, so this undoes the quick start of test JVMs.
    String[] flags =
        Stream.concat(Stream.of("-XX:TieredStopAtLevel=4"), Stream.of(jvmFlags))
            .toArray(String[]::new);
    return Programs.java(List.of("env", "LD_LIBRARY_PATH=" + folder), VerbsCost.class, flags);
  }

  private static void compile(Path folder, String name, String library, String linkWith)
      throws IOException {
    Path source = folder.resolve(name);
    try (InputStream text = NothingProvider.class.getResourceAsStream(name)) {
      Files.copy(text, source);
    }
    String output = folder.resolve(library).toString();
    Programs.run(
        List.of(
            "gcc", "-O2", "-Wall", "-fPIC", "-shared", "-o", output, source.toString(), linkWith));
  }
}
