package dev.remora.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.remora.internal.verbs.StandIns;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class DevicesTest {
  @Test
  void listsStandInDevicesAsTextAndAsJson(@TempDir Path folder) throws IOException {
    StandIns standIns = StandIns.buildIn(folder).withDevices("mlx5_0", "efa_0");

    JsonNode devices =
        new ObjectMapper().readTree(standIns.runMain(Main.class, "devices", "--json"));

    assertThat(devices.findValuesAsText("name")).containsExactlyInAnyOrder("mlx5_0", "efa_0");
    assertThat(devices.at("/0/ports/0/state").asText()).isEqualTo("ACTIVE");
    assertThat(devices.at("/0/ports/0/gids/0/address").asText()).isNotEmpty();
    assertThat(devices.at("/0/limits/max_qp_wr").asLong()).isPositive();
    assertThat(standIns.runMain(Main.class, "devices"))
        .contains("mlx5_0: vendor", "port 1: ACTIVE", "GID 0: ");
  }

  @Test
  @Tag("long")
  void doctorFailsForANamedDeviceThatIsMissingAndStillTriesTheOtherTransports(
      @TempDir Path folder) {
    StandIns standIns =
        StandIns.buildIn(folder)
            .withDevices("mlx5_0")
            .withEnvironment("JAVA_TOOL_OPTIONS", "-Dremora.verbs.device=mlx5_9");

    assertThatThrownBy(() -> standIns.runMain(Main.class, "doctor"))
        .hasMessageContainingAll(
            "OK     port     mlx5_0 port 1, InfiniBand",
            "FAIL   verbs    there is no RDMA device named mlx5_9",
            "OK     tcp      1 MiB went",
            "OK     tcp      a message of 8 bytes came to an inbox");
  }
}
