package dev.remora.internal.benchmarks.baseline;

import com.typesafe.config.Config;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Where perftest must run to use the path that Remora does. The public API does not tell, so this
 * applies the documented meaning of {@code remora.verbs} to sysfs.
 *
 * @param gidIndex empty where the port is addressed by its LID
 */
record NicPort(String device, int number, Optional<Integer> gidIndex) {
  private static final String AUTO = "auto";

  private record Gid(int index, String address, String type) {
    static final Comparator<Gid> PREFERENCE =
        Comparator.comparing((Gid gid) -> !gid.type.equals("RoCE v2"))
            .thenComparing(Gid::isLinkLocal)
            .thenComparing(gid -> !gid.address.startsWith("0000:0000:0000:0000:0000:ffff:"))
            .thenComparingInt(Gid::index);

    boolean isLinkLocal() {
      return address.startsWith("fe80:")
          || address.startsWith("0000:0000:0000:0000:0000:ffff:a9fe:");
    }

    boolean isEmpty() {
      return address.matches("[0:]*");
    }
  }

  /** The first active port that the settings allow, below a folder such as sysfs has. */
  static NicPort choose(Path devices, Config verbs) {
    for (String device : allowed(devices, verbs.getString("device"))) {
      Path ports = devices.resolve(device, "ports");
      for (String number : allowed(ports, verbs.getString("port"))) {
        Path port = ports.resolve(number);
        if (read(port.resolve("state")).endsWith(": ACTIVE")) {
          return new NicPort(
              device, Integer.parseInt(number), gidIndex(port, verbs.getString("gid-index")));
        }
      }
    }
    throw new RunFailure("found no active port in " + devices);
  }

  private static Optional<Integer> gidIndex(Path port, String setting) {
    if (!setting.equals(AUTO)) {
      return Optional.of(Integer.parseInt(setting));
    }
    if (!read(port.resolve("link_layer")).equals("Ethernet")) {
      return Optional.empty();
    }
    return allowed(port.resolve("gids"), AUTO).stream()
        .map(
            index ->
                new Gid(
                    Integer.parseInt(index),
                    read(port.resolve("gids", index)),
                    read(port.resolve("gid_attrs", "types", index))))
        .filter(gid -> !gid.isEmpty())
        .min(Gid.PREFERENCE)
        .map(Gid::index);
  }

  private static List<String> allowed(Path folder, String setting) {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries
          .map(entry -> entry.getFileName().toString())
          .filter(name -> setting.equals(AUTO) || setting.equals(name))
          .sorted()
          .toList();
    } catch (IOException e) {
      throw new RunFailure("cannot list " + folder, e);
    }
  }

  /** The attributes of an empty GID slot cannot be read. */
  private static String read(Path attribute) {
    try {
      return Files.readString(attribute).strip();
    } catch (IOException _) {
      return "";
    }
  }
}
