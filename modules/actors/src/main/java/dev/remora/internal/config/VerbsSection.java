package dev.remora.internal.config;

import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.verbs.GidFilter;
import dev.remora.internal.verbs.NicSelector;
import dev.remora.internal.verbs.QpType;
import dev.remora.internal.verbs.Subnet;
import dev.remora.internal.verbs.VerbsSettings;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Reads and checks {@code remora.verbs}. */
final class VerbsSection {

  private VerbsSection() {}

  static VerbsSettings read(SettingReader in) {
    return new VerbsSettings(
        selector(in, "device", in.textOrAuto("device").orElse("")),
        in.numberOrAuto("port", 1, 255, 0),
        in.numberOrAuto("gid-index", 0, 255, -1),
        in.number("send-queue-depth", 1, 65_536),
        Integer.parseInt(in.choice("mtu", List.of("256", "512", "1024", "2048", "4096"))),
        in.number("ack-timeout", 0, 31),
        in.number("retry-count", 0, 7),
        in.number("rnr-retry", 0, 7),
        in.number("min-rnr-timer", 0, 31),
        in.number("max-outstanding-reads", 1, 255),
        in.number("pkey-index", 0, 65_535),
        in.number("hop-limit", 1, 255),
        in.number("service-level", 0, 15),
        in.number("traffic-class", 0, 255),
        in.numberOrAuto("psn", 0, (1 << 24) - 1, -1),
        (int) in.bytes("max-inline", 0, 1024),
        in.bytes("max-chunk", 1, 1 << 30),
        in.duration("settle-time", Duration.ZERO),
        QpType.valueOf(
            in.choice("qp-type", List.of("auto", "standard", "mlx5dv", "efa"))
                .toUpperCase(Locale.ROOT)),
        otherDevices(in),
        gidFilter(in),
        in.flagOrAuto("memory-windows"),
        in.flagOrAuto("gpudirect"),
        in.flagOrAuto("stripe"));
  }

  private static List<String> otherDevices(SettingReader in) {
    List<String> selectors = in.texts("other-devices");
    if (selectors.size() == 1 && selectors.getFirst().equalsIgnoreCase("auto")) {
      return VerbsSettings.AUTO_DEVICES;
    }
    if (selectors.stream().noneMatch("all"::equalsIgnoreCase)) {
      return selectors.stream().map(text -> selector(in, "other-devices", text)).toList();
    }
    if (selectors.size() > 1) {
      throw in.bad("other-devices", "either all or a list of devices");
    }
    return VerbsSettings.ALL_DEVICES;
  }

  private static String selector(SettingReader in, String key, String text) {
    try {
      NicSelector.parse(text);
      return text;
    } catch (TransportException malformed) {
      throw in.bad(key, NicSelector.FORMS);
    }
  }

  private static GidFilter gidFilter(SettingReader in) {
    var filter =
        new GidFilter(
            in.choiceOrAuto("gid-type", GidFilter.TYPES),
            in.choiceOrAuto("gid-scope", GidFilter.SCOPES),
            in.textOrAuto("gid-subnet").map(text -> subnet(in, text)));
    if (!filter.equals(GidFilter.ANY) && !in.isAuto("gid-index")) {
      throw in.bad("gid-index", "auto beside " + filter);
    }
    return filter;
  }

  private static Subnet subnet(SettingReader in, String text) {
    return Subnet.parse(text)
        .orElseThrow(
            () -> in.bad("gid-subnet", "auto, or a subnet such as 10.1.0.0/16 or \"fd00:1::/64\""));
  }
}
