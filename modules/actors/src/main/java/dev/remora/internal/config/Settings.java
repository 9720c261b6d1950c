package dev.remora.internal.config;

import com.sun.management.OperatingSystemMXBean;
import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import dev.remora.internal.tcp.connect.RailOffer;
import dev.remora.internal.verbs.VerbsSettings;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The checked settings. {@code reference.conf} explains each.
 *
 * @param transports the ones that may be used, the fastest first
 */
public record Settings(
    List<String> transports,
    int threads,
    Duration spin,
    Duration inboxSpin,
    Duration connectTimeout,
    Duration handshakeRetry,
    Duration timeoutGrace,
    Duration ticketExpiry,
    Duration drainTimeout,
    Limits limits,
    Paths paths,
    Broadcast broadcast,
    long poolIdleBytes,
    boolean metrics,
    boolean allowUnencryptedVerbs,
    VerbsSettings verbs,
    Tcp tcp) {

  private static final List<String> TRANSPORTS = List.of("shm", "verbs", "tcp");
  private static final Duration FOR_EVER = Duration.ofDays(36_500);

  /** What a JVM with Pekko takes beside its heap: classes, compiled code, stacks and buffers. */
  private static final long JVM_BYTES = 256 << 20;

  private static final Duration MILLISECOND = Duration.ofMillis(1);

  /** How much may wait or be held at once. */
  public record Limits(
      int backlog, int forwarded, long forwardedBytes, int tickets, long pinnedBytes) {}

  /** How the rails to a peer are watched. */
  public record Paths(Duration checkInterval, Duration firstRest, Duration longestRest) {
    /** The first rest, doubled so often, and at most the longest. */
    public Duration rest(int doublings) {
      return Duration.ofNanos(
          (long)
              Math.min(
                  Math.scalb((double) firstRest.toNanos(), doublings),
                  (double) longestRest.toNanos()));
    }
  }

  /** How long a fetch or a target of a broadcast waits for one source, and for any. */
  public record Broadcast(Duration patience, Duration stallTimeout) {}

  /** The TCP transport's settings. An empty host or a zero port means auto. */
  public record Tcp(
      Optional<String> host,
      List<String> otherHosts,
      int connectionsPerLink,
      int port,
      Optional<String> advertisedHost,
      int advertisedPort,
      Duration handshakeTimeout,
      int maxUnproven,
      long windowBytes) {
    /** Whether this node's own settings give it several rails to a peer. */
    public boolean asksForRails() {
      return !otherHosts.isEmpty() || connectionsPerLink > 1;
    }
  }

  public static boolean isEnabled(Config config) {
    return new SettingReader(config, "remora.").flag("enabled");
  }

  /** Reads the {@code remora} section; throws a {@link ConfigException} that names a bad value. */
  public static Settings from(Config config) {
    var in = new SettingReader(config, "remora.");

    int cores = Runtime.getRuntime().availableProcessors();
    return new Settings(
        in.choiceOrAuto("transport", TRANSPORTS).map(List::of).orElse(TRANSPORTS),
        in.numberOrAuto("threads", 1, 256, Math.clamp(cores / 4, 1, 4)),
        spin(in),
        // Idle inboxes that polled for ever would slow every other actor on their threads.
        spin(in).equals(FOR_EVER) ? in.duration("spin", Duration.ZERO) : spin(in),
        in.duration("connect-timeout", MILLISECOND),
        in.duration("handshake-retry", MILLISECOND),
        in.duration("timeout-grace", Duration.ZERO),
        in.duration("ticket-expiry", MILLISECOND),
        in.duration("drain-timeout", Duration.ZERO),
        limits(in.below("limits")),
        paths(in.below("paths")),
        new Broadcast(
            in.duration("broadcast.patience", Duration.ofMillis(300)),
            in.duration("broadcast.stall-timeout", Duration.ofSeconds(1))),
        in.bytes("pool.max-idle", 0, Long.MAX_VALUE),
        in.flag("metrics.enabled"),
        in.flag("verbs.allow-unencrypted"),
        VerbsSection.read(in.below("verbs")),
        tcp(in.below("tcp")));
  }

  private static Duration spin(SettingReader in) {
    Duration adaptive = in.duration("spin", Duration.ZERO);
    return switch (in.choice("polling", List.of("adaptive", "busy", "interrupt"))) {
      case "busy" -> FOR_EVER;
      case "interrupt" -> Duration.ZERO;
      default -> adaptive;
    };
  }

  private static Limits limits(SettingReader in) {
    return new Limits(
        in.number("backlog", 1, Integer.MAX_VALUE),
        in.number("forwarded", 1, Integer.MAX_VALUE),
        in.bytes("forwarded-size", 1024, 1 << 30),
        in.number("tickets", 1, Integer.MAX_VALUE),
        in.isAuto("pinned-bytes")
            ? autoPinnedBytes(
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
                    .getTotalMemorySize(),
                Runtime.getRuntime().maxMemory())
            : in.bytes("pinned-bytes", 0, Long.MAX_VALUE));
  }

  /**
   * Leaves room for a full heap, for the rest of the JVM and for the kernel. A heap that may take
   * nearly everything still leaves a little, since it seldom does.
   */
  static long autoPinnedBytes(long memoryBytes, long heapBytes) {
    return Math.max((memoryBytes - heapBytes - JVM_BYTES) / 4 * 3, memoryBytes / 32);
  }

  private static Paths paths(SettingReader in) {
    Duration firstRest = in.duration("first-rest", MILLISECOND);
    return new Paths(
        in.duration("check-interval", MILLISECOND),
        firstRest,
        in.duration("longest-rest", firstRest));
  }

  private static Tcp tcp(SettingReader in) {
    List<String> otherHosts = in.texts("other-hosts");
    if (otherHosts.size() > RailOffer.MOST_ADDRESSES) {
      throw in.bad("other-hosts", "a list of at most " + RailOffer.MOST_ADDRESSES + " addresses");
    }
    return new Tcp(
        in.textOrAuto("host"),
        otherHosts,
        in.number("connections-per-link", 1, RailOffer.MOST_CONNECTIONS),
        in.numberOrAuto("port", 0, 65_535, 0),
        in.textOrAuto("advertised-host"),
        in.numberOrAuto("advertised-port", 1, 65_535, 0),
        in.duration("handshake-timeout", MILLISECOND),
        in.number("max-unproven", 1, 65_536),
        in.bytes("window", 8192, 1 << 30));
  }
}
