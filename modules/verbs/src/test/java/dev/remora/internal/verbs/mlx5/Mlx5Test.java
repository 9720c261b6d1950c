package dev.remora.internal.verbs.mlx5;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.verbs.Programs;
import dev.remora.internal.verbs.QpType;
import dev.remora.internal.verbs.StandInContracts;
import dev.remora.internal.verbs.StandIns;
import dev.remora.internal.verbs.TestSettings;
import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code qp-type = mlx5dv} against the stand-in, each test in a JVM of its own. */
@Tag("slow")
class Mlx5Test {
  private static final String FIX = "set remora.verbs.qp-type = auto";

  private static StandIns standIns;

  @BeforeAll
  static void build(@TempDir Path folder) {
    standIns = StandIns.buildIn(folder).withDevices("mlx5_0");
  }

  /** The stand-in must pass what Soft-RoCE passes, or its verdict is worth nothing. */
  @Test
  void standardQueuePairsKeepTheContracts() {
    StandInContracts.run(standIns, QpType.STANDARD);
  }

  @Test
  void directQueuePairsKeepTheContracts() {
    StandInContracts.run(direct(), QpType.MLX5DV);
  }

  @Test
  void contractsHoldWithWideCompletionsAndATightRing() {
    StandInContracts.run(tight().withEnvironment("MLX5_CQE_SIZE", "128"), QpType.MLX5DV);
  }

  @Test
  void ringsWrapAndFill() {
    tight().runTests(Mlx5Rings.class);
  }

  @Test
  void anotherKindOfDeviceIsRefused() {
    assertThat(direct().withDevices("rxe0").runMain(Refusal.class))
        .contains("needs an mlx5 device, and rxe0 is none", FIX);
  }

  @Test
  void anotherArchitectureIsRefused() {
    assertThat(standIns.runMain(Refusal.class, "aarch64")).contains("needs x86-64", "aarch64", FIX);
  }

  @Test
  void signedRequestsAreRefused() {
    assertThat(direct().withEnvironment("MLX5_QP_SIGNATURE", "1").runMain(Refusal.class))
        .contains("unset MLX5_QP_SIGNATURE");
  }

  @Test
  void libraryWithoutTheFunctionsIsRefused(@TempDir Path folder) {
    Programs.shell("gcc -shared -x c /dev/null -o '" + folder.resolve("libmlx5.so.1") + "'");
    assertThat(
            direct()
                .withEnvironment("LD_LIBRARY_PATH", folder + ":" + standIns.folder())
                .runMain(Refusal.class))
        .contains("needs libmlx5.so.1", "ibverbs-providers", FIX);
  }

  private static StandIns direct() {
    Assumptions.assumeTrue(Mlx5Doorbell.worksOn(System.getProperty("os.arch")), "not x86-64");
    return standIns;
  }

  private static StandIns tight() {
    return direct().withEnvironment("STANDIN_MLX5_BLOCKS", String.valueOf(Mlx5Rings.BLOCKS));
  }

  /** Prints why the device does not open. Takes the architecture to pretend to, if any. */
  static final class Refusal {
    public static void main(String[] args) {
      // The JDK reads the property too, so the linker is set up first.
      new TestSettings().node().close();
      if (args.length > 0) {
        System.setProperty("os.arch", args[0]);
      }
      System.out.println(new TestSettings().qpType(QpType.MLX5DV).missingReason());
    }

    private Refusal() {}
  }
}
