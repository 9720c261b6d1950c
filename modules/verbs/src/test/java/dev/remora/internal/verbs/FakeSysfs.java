package dev.remora.internal.verbs;

import dev.remora.internal.verbs.discovery.Sysfs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Lays out the parts of sysfs that describe NICs and GPUs, with the links that the kernel makes.
 */
final class FakeSysfs {

  final List<String> nics = new ArrayList<>();
  private final Path root;

  FakeSysfs(Path root, String onlineNumaNodes) {
    this.root = root;
    write(root.resolve("devices/system/node/online"), onlineNumaNodes);
  }

  Sysfs sysfs() {
    return new Sysfs(root);
  }

  /** {@code place} leads from a root complex through the bridges to the device's own address. */
  Path pci(String place, int numaNode) {
    Path folder = root.resolve("devices", place);
    write(folder.resolve("numa_node"), "" + numaNode);
    link(root.resolve("bus/pci/devices").resolve(folder.getFileName()), folder);
    return folder;
  }

  /** A port is its rate if it is active, and else the word "down" and its rate. */
  void nic(String name, String place, int numaNode, String... ports) {
    Path function = pci(place, numaNode);
    Path folder = function.resolve("infiniband", name);
    link(folder.resolve("device"), function);
    link(root.resolve("class/infiniband", name), folder);
    for (int i = 0; i < ports.length; i++) {
      Path port = folder.resolve("ports", "" + (i + 1));
      write(port.resolve("state"), ports[i].startsWith("down ") ? "1: DOWN" : "4: ACTIVE");
      write(port.resolve("rate"), ports[i].replace("down ", ""));
    }
    nics.add(name);
  }

  /** Makes a NIC's first port one of RoCE, with these GIDs after its default. */
  void roce(String name, String... gids) {
    Path port = root.resolve("class/infiniband", name, "ports/1");
    write(port.resolve("link_layer"), "Ethernet");
    write(port.resolve("gids/0"), "fe80:0000:0000:0000:0000:00ff:fe00:0001");
    for (int i = 0; i < gids.length; i++) {
      write(port.resolve("gids", "" + (i + 1)), gids[i]);
    }
  }

  void nodeType(String name, String type) {
    write(root.resolve("class/infiniband", name, "node_type"), type);
  }

  private static void write(Path file, String value) {
    try {
      Files.createDirectories(file.getParent());
      Files.writeString(file, value + "\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void link(Path link, Path target) {
    try {
      Files.createDirectories(link.getParent());
      Files.createSymbolicLink(link, link.getParent().relativize(target));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
