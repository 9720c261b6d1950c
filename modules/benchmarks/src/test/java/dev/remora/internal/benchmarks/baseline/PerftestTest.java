package dev.remora.internal.benchmarks.baseline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PerftestTest {
  /** The end of a run of ib_write_bw 6.06 on Soft-RoCE. */
  private static final String REPORT =
      """
       TX depth        : 16
       remote address: LID 0000 QPN 0x0012 PSN 0x847f59 RKey 0x00024b VAddr 0x00559a2c543000
       GID: 00:00:00:00:00:00:00:00:00:00:255:255:192:00:02:01
      ---------------------------------------------------------------------------------------
       #bytes     #iterations    BW peak[MB/sec]    BW average[MB/sec]   MsgRate[Mpps]
       65536      500              50.75              42.36  \t\t   0.000678
      ---------------------------------------------------------------------------------------
      """;

  private static final double REPORTED = 42.36 * 1024 * 1024;

  @Test
  void takesTheAverageAndReadsMegabytesAsMebibytes() {
    assertThat(rateOf(REPORT)).isEqualTo(REPORTED);
    assertThat(rateOf(REPORT.replace("MB/sec", "MiB/sec"))).isEqualTo(REPORTED);
  }

  @Test
  void skipsAWarningBelowTheHeading() {
    String warned =
        REPORT.replace("[Mpps]\n", "[Mpps]\nConflicting CPU frequency values: 1 != 2\n");
    assertThat(rateOf(warned)).isEqualTo(REPORTED);
  }

  @Test
  void refusesAnotherUnitAZeroAndNoFigure() {
    for (String output :
        List.of(REPORT.replace("MB/", "Gb/"), REPORT.replace("42.36", "0.00"), "")) {
      assertThatThrownBy(() -> rateOf(output)).hasMessageContaining("no average bandwidth");
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void triesAgainUntilTheServerListensAndLeavesNoProcess(@TempDir Path folder) {
    String script =
        """
        case "$*" in *127.0.0.1) ;; *) exec sleep 60 ;; esac
        if mkdir "$1/tried" 2>/dev/null; then echo "Couldn't connect to 127.0.0.1"; exit 1; fi
        printf %s "$2"
        """;
    var perftest =
        new Perftest("fake", List.of("sh", "-c", script, "sh", folder.toString(), REPORT), 1);

    assertThat(perftest.rateOf(10)).isEqualTo(REPORTED);
    assertThat(ProcessHandle.current().children()).isEmpty();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aServerThatFailsIsReportedWithItsOwnWords() {
    String script =
        """
        case "$*" in *127.0.0.1) echo "Couldn't connect to 127.0.0.1"; exit 1 ;; esac
        echo ' IB device rxe9 not found'; exit 7
        """;
    var perftest = new Perftest("fake", List.of("sh", "-c", script, "sh"), 1);

    assertThatThrownBy(() -> perftest.rateOf(10))
        .hasMessage("fake exited with status 7: IB device rxe9 not found");
  }

  private static double rateOf(String output) {
    return PerftestOutput.bytesPerSecond(output.lines().toList());
  }
}
