package dev.remora.internal.verbs.discovery;

import dev.remora.internal.verbs.core.Speed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;

/** Reads facts about devices from sysfs, without opening them. Any of the files may be missing. */
public record Sysfs(Path root) {

  public static final Sysfs HOST = new Sysfs(Path.of("/sys"));

  /** Unlike the library's exported {@code ibv_query_port}, this can tell XDR. */
  public Optional<Speed> speed(String device, int port) {
    return Speed.ofRate(read(folderOf(device).resolve("ports", "" + port, "rate")));
  }

  /**
   * The megabits a second of that port, or with 0 of the fastest; negative unless one is active.
   */
  int activeMegabits(String device, int port) {
    int fastest = -1;
    for (int number = 1; Files.exists(folderOf(device).resolve("ports", "" + number)); number++) {
      if ((port == 0 || port == number)
          && read(folderOf(device).resolve("ports", "" + number, "state")).endsWith(": ACTIVE")) {
        fastest = Math.max(fastest, speed(device, number).orElse(Speed.UNKNOWN).megabits());
      }
    }
    return fastest;
  }

  /** Whether all of its ports are Ethernet, and have no GID beyond the link-local default. */
  boolean lacksAddress(String device) {
    int number = 1;
    for (; Files.exists(folderOf(device).resolve("ports", "" + number)); number++) {
      Path port = folderOf(device).resolve("ports", "" + number);
      if (!read(port.resolve("link_layer")).equals("Ethernet")) {
        return false;
      }
      for (int slot = 0; Files.exists(port.resolve("gids", "" + slot)); slot++) {
        if (!read(port.resolve("gids", "" + slot)).matches("[0:]*|fe80:.*")) {
          return false;
        }
      }
    }
    return number > 1;
  }

  public boolean isIwarp(String device) {
    return read(folderOf(device).resolve("node_type")).endsWith(": RNIC");
  }

  /** A NIC's folder in the device tree, whose parents are the bridges above it. */
  Optional<Path> placeOfNic(String device) {
    return real(folderOf(device).resolve("device"));
  }

  /** NVIDIA's tools write an address in upper case, and some with eight digits for the domain. */
  Optional<Path> placeOfPci(String busId) {
    String address = busId.strip().toLowerCase(Locale.ROOT).replaceFirst("^0+(?=\\w{4,}:)", "");
    return real(root.resolve("bus/pci/devices", address));
  }

  public OptionalInt numaNodeOfNic(String device) {
    return numaNode(folderOf(device).resolve("device"));
  }

  OptionalInt numaNode(Path place) {
    String node = read(place.resolve("numa_node"));
    return node.matches("[0-9]{1,9}")
        ? OptionalInt.of(Integer.parseInt(node))
        : OptionalInt.empty();
  }

  /** On such a machine the firmware seldom says where a device is. */
  boolean hasOneNumaNode() {
    String online = read(root.resolve("devices/system/node/online"));
    return online.isEmpty() || online.equals("0");
  }

  private Path folderOf(String device) {
    return root.resolve("class/infiniband", device);
  }

  private static Optional<Path> real(Path link) {
    try {
      return Optional.of(link.toRealPath());
    } catch (IOException absent) {
      return Optional.empty();
    }
  }

  private static String read(Path attribute) {
    try {
      return Files.readString(attribute).strip();
    } catch (IOException absent) {
      return "";
    }
  }
}
