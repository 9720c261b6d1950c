package dev.remora.internal.benchmarks.messages;

import static java.util.stream.Collectors.joining;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.remora.internal.benchmarks.app.Traffic;
import dev.remora.internal.benchmarks.pair.Operation;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A remoting that carries a case's messages, with its settings from {@code contestants.conf}. */
public enum Contestant {
  REMORA("Remora", "remora"),
  ARTERY_TCP("Artery TCP", "tcp"),
  ARTERY_AERON("Artery Aeron", "aeron");

  private static final int ORDINARY_BYTES = 200 << 10;
  private static final int ENVELOPE_BYTES = 64 << 10;
  private static final String ADVANCED = "pekko.remote.artery.advanced.";

  /**
   * At the highest idle-cpu-level, four threads of each node spin, and the actors need cores too.
   */
  private static final int CORES_FOR_SPINNING = 12;

  private final String title;
  private final String section;

  Contestant(String title, String section) {
    this.title = title;
    this.section = section;
  }

  /** The settings that were chosen for speed, with the last part of each name. */
  public String detail(Traffic traffic) {
    Config tuning = ConfigFactory.defaultOverrides().withFallback(tuning(traffic));
    String settings =
        tuning(traffic).entrySet().stream()
            .map(Map.Entry::getKey)
            .map(key -> shorten(key) + " = " + tuning.getString(key))
            .sorted()
            .collect(joining(", "));
    return "for %s of %d B, Pekko without Remora, with %s"
        .formatted(
            traffic.operation(), traffic.size(), settings.isEmpty() ? "its defaults" : settings);
  }

  /** For a node's actor system. System properties override the file. */
  Config config(Traffic traffic) {
    Config file = file();
    Config own = tuning(traffic).withFallback(file.getConfig(section + ".always"));
    if (traffic.operation() != Operation.IDLE) {
      own = own.withFallback(file.getConfig("suspended"));
    }
    return ConfigFactory.defaultOverrides()
        .withFallback(own)
        .withFallback(file.getConfig("all"))
        .withFallback(ConfigFactory.defaultReferenceUnresolved())
        .resolve();
  }

  /** Aeron's media driver reads system properties, and Aeron uses the JDK's internals. */
  List<String> jvmFlags(Traffic traffic) {
    List<String> flags = new ArrayList<>();
    if (traffic.size() > ORDINARY_BYTES && !isHeapSized()) {
      // G1 shrinks a heap that holds little, and each large message would then fault in its pages.
      flags.addAll(List.of("-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch"));
    }
    if (this == ARTERY_AERON) {
      flags.add("--add-opens=java.base/sun.nio.ch=ALL-UNNAMED");
      flags.add("--add-opens=java.base/java.nio=ALL-UNNAMED");
      Config config = config(traffic).withOnlyPath("aeron");
      config
          .entrySet()
          .forEach(it -> flags.add("-D" + it.getKey() + "=" + it.getValue().unwrapped()));
    }
    return flags;
  }

  @Override
  public String toString() {
    return title;
  }

  private Config tuning(Traffic traffic) {
    if (this == REMORA || traffic.operation() == Operation.IDLE) {
      return ConfigFactory.empty();
    }
    Config tuning = forSize(traffic);
    if (this == ARTERY_TCP) {
      return tuning;
    }
    int level = Runtime.getRuntime().availableProcessors() >= CORES_FOR_SPINNING ? 10 : 1;
    return tuning.withFallback(
        ConfigFactory.parseMap(Map.of(ADVANCED + "aeron.idle-cpu-level", level)));
  }

  private Config forSize(Traffic traffic) {
    if (traffic.size() <= ORDINARY_BYTES) {
      int inFlight = traffic.actors() * traffic.window();
      return file()
          .getConfig(section + "." + traffic.operation())
          .withFallback(
              ConfigFactory.parseMap(
                  Map.of(ADVANCED + "outbound-message-queue-size", Math.max(3072, 2 * inFlight))));
    }
    return file()
        .getConfig(section + ".large")
        .withFallback(
            ConfigFactory.parseMap(
                Map.of(ADVANCED + "maximum-frame-size", traffic.size() + ENVELOPE_BYTES)));
  }

  private static boolean isHeapSized() {
    return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .anyMatch(flag -> flag.matches("-Xm[sx].*"));
  }

  private static String shorten(String key) {
    return key.startsWith("aeron.") ? key : key.substring(key.lastIndexOf('.') + 1);
  }

  private static Config file() {
    return ConfigFactory.parseResources(Contestant.class, "contestants.conf").resolve();
  }
}
