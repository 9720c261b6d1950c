package dev.remora.internal.endpoint;

import com.sun.management.OperatingSystemMXBean;
import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigValueType;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The settings below {@code remora.node}; {@code reference.conf} explains them.
 *
 * @param host empty for auto
 */
public record EndpointSettings(
    Optional<String> host,
    int port,
    List<HostPort> seeds,
    boolean bootstrap,
    Optional<Path> key,
    boolean open,
    Path loopbackKey,
    long capacityBytes,
    String httpHost,
    int httpPort,
    Duration answerTimeout,
    Duration silenceTimeout,
    Duration downAfter) {
  public static final String ROOT = "remora.node.";

  /** Throws a {@link ConfigException} that names the setting and its place. */
  static EndpointSettings from(Config config) {
    var settings =
        new EndpointSettings(
            isAuto(config, "host") ? Optional.empty() : Optional.of(word(config, "host")),
            port(config, "port"),
            seeds(config),
            config.getBoolean(ROOT + "bootstrap"),
            Optional.of(word(config, "key")).filter(it -> !it.isEmpty()).map(Path::of),
            config.getBoolean(ROOT + "open"),
            Path.of(word(config, "loopback-key")),
            isAuto(config, "capacity")
                ? machineMemoryBytes() / 2
                : config.getBytes(ROOT + "capacity"),
            word(config, "http-host"),
            port(config, "http-port"),
            time(config, "answer-timeout", 1),
            time(config, "silence-timeout", 3),
            time(config, "down-after", 1));
    if (settings.bootstrap && (settings.host.isEmpty() || !settings.seeds.isEmpty())) {
      throw bad(config, "bootstrap", "it needs remora.node.host, and takes the place of seeds");
    }
    return settings;
  }

  /** The machine's memory, or the container's. */
  static long machineMemoryBytes() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
  }

  /**
   * How long a node tries to get an answer from its cluster. It gives up before its client does.
   */
  public Duration clusterTimeout() {
    return silenceTimeout.multipliedBy(2).dividedBy(3);
  }

  /** The address of a node that has these settings, on this machine. */
  public HostPort address() {
    return new HostPort(
        host.map(HostPort::canonical)
            .orElseGet(() -> seeds.isEmpty() ? "127.0.0.1" : seeds.getFirst().ownHostTowards()),
        port);
  }

  private static List<HostPort> seeds(Config config) {
    // A variable of the environment gives one string.
    List<String> texts =
        config.getValue(ROOT + "seeds").valueType() == ConfigValueType.STRING
            ? List.of(word(config, "seeds").split(",", -1))
            : config.getStringList(ROOT + "seeds");
    try {
      return texts.stream().filter(text -> !text.isBlank()).map(HostPort::parse).toList();
    } catch (IllegalArgumentException e) {
      throw bad(config, "seeds", String.valueOf(e.getMessage()));
    }
  }

  private static int port(Config config, String key) {
    try {
      return HostPort.parsePort(word(config, key));
    } catch (IllegalArgumentException e) {
      throw bad(config, key, String.valueOf(e.getMessage()));
    }
  }

  private static Duration time(Config config, String key, int leastSeconds) {
    Duration time = config.getDuration(ROOT + key);
    if (time.toSeconds() < leastSeconds || time.toMinutes() >= 30) {
      throw bad(config, key, "it must be at least " + leastSeconds + "s, and below 30m");
    }
    return time;
  }

  private static boolean isAuto(Config config, String key) {
    return word(config, key).equalsIgnoreCase("auto");
  }

  private static String word(Config config, String key) {
    return config.getString(ROOT + key).strip();
  }

  private static ConfigException bad(Config config, String key, String why) {
    return new ConfigException.BadValue(config.getValue(ROOT + key).origin(), ROOT + key, why);
  }
}
