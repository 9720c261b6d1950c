package dev.remora.internal.config;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigValue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the settings that HOCON would silently ignore: keys that no {@code reference.conf} has, a
 * section in the wrong place, and files with CR line ends.
 */
public final class Spelling {
  private static final Logger LOG = LoggerFactory.getLogger(Spelling.class);
  private static final String ROOT = "remora";
  private static final List<String> DISPATCHERS =
      List.of(
          "remora.dispatcher.",
          "remora.control-dispatcher.",
          "remora.remoting.dispatcher.",
          "remora.remoting.deserialization-dispatcher.");
  private static final Pattern MISPLACED =
      Pattern.compile("(?i)(pekko|akka)\\.([\\w-]+\\.)*?remora\\.(?<rest>.*)");
  private static final int LONGEST_KEY = 200;
  private static final int MOST_WARNINGS = 50;

  private Spelling() {}

  public static void warn(Config config, ClassLoader loader) {
    complaints(config, loader).forEach(line -> LOG.warn("{}", line));
  }

  static List<String> complaints(Config config, ClassLoader loader) {
    SortedSet<String> known = knownKeys(config, loader);
    Stream<String> keys =
        Stream.concat(
                settingsOf(config).filter(it -> !known.contains(it.getKey())),
                config.entrySet().stream().filter(it -> isMisplaced(it.getKey(), known)))
            .sorted(Map.Entry.comparingByKey())
            .limit(MOST_WARNINGS)
            .map(it -> complaint(it.getKey(), it.getValue(), known));
    return Stream.concat(LineEnds.complaints(config, loader), keys).toList();
  }

  private static boolean isMisplaced(String key, Set<String> known) {
    Matcher matcher = MISPLACED.matcher(key);
    return matcher.matches() && known.contains(ROOT + "." + matcher.group("rest"));
  }

  /** A key comes as a path expression, in which odd characters are quoted and escaped. */
  private static String complaint(String whole, ConfigValue value, SortedSet<String> known) {
    String key = whole.substring(0, Math.min(whole.length(), LONGEST_KEY));
    String lower = MISPLACED.matcher(key).replaceFirst(ROOT + ".${rest}").toLowerCase(Locale.ROOT);
    String nearest = Collections.min(known, Comparator.comparingInt(it -> distance(lower, it)));
    return "%s is not a setting, and has no effect (%s). Did you mean %s?"
        .formatted(key, value.origin().description(), nearest);
  }

  private static Stream<Map.Entry<String, ConfigValue>> settingsOf(Config config) {
    return config.root().keySet().stream()
        .filter(root -> root.strip().equalsIgnoreCase(ROOT))
        .flatMap(root -> config.root().withOnlyKey(root).toConfig().entrySet().stream());
  }

  private static SortedSet<String> knownKeys(Config config, ClassLoader loader) {
    SortedSet<String> known = new TreeSet<>();
    // ConfigFactory.defaultReference() would include the system properties.
    loader
        .resources("reference.conf")
        .filter(resource -> read(resource).contains(ROOT))
        .map(resource -> ConfigFactory.parseURL(resource).withOnlyPath(ROOT).resolveWith(config))
        .flatMap(Spelling::settingsOf)
        .forEach(it -> known.add(it.getKey()));
    for (String section :
        List.of("pekko.actor.default-dispatcher", "pekko.actor.default-mailbox")) {
      config
          .getConfig(section)
          .entrySet()
          .forEach(it -> DISPATCHERS.forEach(prefix -> known.add(prefix + it.getKey())));
    }
    return known;
  }

  static String read(URL resource) {
    try (var in = resource.openStream()) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The edit distance, in which the right name in the wrong section counts as two edits. */
  private static int distance(String key, String candidate) {
    return Math.min(edits(key, candidate), 2 + 2 * edits(lastPart(key), lastPart(candidate)));
  }

  private static String lastPart(String key) {
    return key.substring(key.lastIndexOf('.') + 1);
  }

  /** Levenshtein's distance. A library would add a dependency for every user. */
  private static int edits(String one, String other) {
    int[] row = IntStream.rangeClosed(0, other.length()).toArray();
    for (int i = 0; i < one.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 0; j < other.length(); j++) {
        int replaced = diagonal + (one.charAt(i) == other.charAt(j) ? 0 : 1);
        diagonal = row[j + 1];
        row[j + 1] = Math.min(replaced, 1 + Math.min(row[j], diagonal));
      }
    }
    return row[other.length()];
  }
}
