package dev.remora.internal.benchmarks.baseline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NicPortTest {
  private static final String IPV4 = "0000:0000:0000:0000:0000:ffff:c000:0201";

  @TempDir Path sysfs;

  @BeforeEach
  void layOutDevices() throws IOException {
    write("down/ports/1/state", "1: DOWN");
    write("eth/ports/1/state", "4: ACTIVE");
    write("eth/ports/1/link_layer", "Ethernet");
    gid(0, "fe80:0000:0000:0000:6c11:e0ff:fefe:e235", "RoCE v2");
    write("eth/ports/1/gids/1", "0000:0000:0000:0000:0000:0000:0000:0000");
    gid(2, IPV4, "IB/RoCE v1");
    gid(3, IPV4, "RoCE v2");
    write("ib/ports/2/state", "4: ACTIVE");
    write("ib/ports/2/link_layer", "InfiniBand");
  }

  @Test
  void takesAGlobalRoceV2AddressOfTheFirstActivePort() {
    assertThat(choose("")).isEqualTo(new NicPort("eth", 1, Optional.of(3)));
  }

  @Test
  void followsTheSettings() {
    assertThat(choose("gid-index = 0")).isEqualTo(new NicPort("eth", 1, Optional.of(0)));
    assertThat(choose("device = ib")).isEqualTo(new NicPort("ib", 2, Optional.empty()));
    assertThatThrownBy(() -> choose("device = down")).hasMessageContaining("no active port");
  }

  private NicPort choose(String settings) {
    Config defaults = ConfigFactory.defaultReference().getConfig("remora.verbs");
    return NicPort.choose(sysfs, ConfigFactory.parseString(settings).withFallback(defaults));
  }

  private void gid(int index, String address, String type) throws IOException {
    write("eth/ports/1/gids/" + index, address);
    write("eth/ports/1/gid_attrs/types/" + index, type);
  }

  private void write(String attribute, String value) throws IOException {
    Path file = sysfs.resolve(attribute);
    Files.createDirectories(file.getParent());
    Files.writeString(file, value + "\n");
  }
}
