package dev.remora.internal.config;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigOriginFactory;
import java.io.File;
import java.net.URL;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the config files with a carriage return for a line end. HOCON takes that for a space, so a
 * comment swallows the lines after it.
 */
final class LineEnds {
  private static final Pattern LONE_RETURN = Pattern.compile("\r(?!\r*(\n|\\z))");

  private LineEnds() {}

  static Stream<String> complaints(Config config, ClassLoader loader) {
    // A file that is all one comment leaves no origin in the config, so the usual ones are added.
    Stream<URL> usual =
        Stream.concat(
            loader.resources(System.getProperty("config.resource", "application.conf")),
            Stream.ofNullable(System.getProperty("config.file"))
                .map(name -> ConfigOriginFactory.newFile(name).url()));
    return Stream.concat(usual, config.entrySet().stream().map(it -> it.getValue().origin().url()))
        .filter(Objects::nonNull)
        .collect(Collectors.toMap(URL::toString, file -> file, (first, _) -> first, TreeMap::new))
        .values()
        .stream()
        .filter(file -> canBeReadAgain(file) && LONE_RETURN.matcher(Spelling.read(file)).find())
        .map(
            file ->
                "Settings in "
                    + file
                    + " may be lost, because HOCON does not take a CR alone for a line end; save it"
                    + " with LF or CRLF");
  }

  private static boolean canBeReadAgain(URL file) {
    return file.getProtocol().equals("file")
        ? new File(URLDecoder.decode(file.getPath().replace("+", "%2B"), StandardCharsets.UTF_8))
            .isFile()
        : file.getProtocol().equals("jar");
  }
}
