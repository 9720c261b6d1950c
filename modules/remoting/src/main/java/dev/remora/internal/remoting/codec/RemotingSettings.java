package dev.remora.internal.remoting.codec;

import com.typesafe.config.Config;
import dev.remora.internal.config.SettingReader;
import dev.remora.internal.config.Settings;
import java.time.Duration;
import java.util.Optional;

/** The checked settings. {@code reference.conf} explains each. */
public record RemotingSettings(
    boolean enabled,
    int maxMessageBytes,
    long maxQueuedBytes,
    Duration stallTimeout,
    Optional<Boolean> spread,
    Duration drainTimeout) {
  /** Throws a {@link com.typesafe.config.ConfigException} that names a bad value. */
  public static RemotingSettings from(Config config) {
    var in = new SettingReader(config, "remora.remoting.");
    return new RemotingSettings(
        in.flag("enabled") && Settings.isEnabled(config),
        (int) in.bytes("max-message-size", 1024, 2047L << 20),
        in.isAuto("max-queued-size")
            ? Runtime.getRuntime().maxMemory() / 4
            : in.bytes("max-queued-size", 1 << 20, 1L << 50),
        in.duration("stall-timeout", Duration.ofSeconds(1)),
        in.flagOrAuto("spread"),
        Settings.from(config).drainTimeout());
  }
}
