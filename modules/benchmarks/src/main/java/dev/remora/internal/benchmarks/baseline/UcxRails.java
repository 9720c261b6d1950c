package dev.remora.internal.benchmarks.baseline;

import dev.remora.internal.benchmarks.pair.Placement;
import java.util.ArrayList;
import java.util.List;

/** {@code ucx_perftest} over TCP on several network devices at once. It checks no bytes. */
public record UcxRails(Placement placement, List<String> devices) {
  private static final String PROGRAM = "ucx_perftest";

  /** The best that were found. By default a put has one rail, and a message fills neither link. */
  public List<String> settings() {
    return List.of(
        "UCX_TLS=tcp",
        "UCX_TCP_TX_SEG_SIZE=1M",
        "UCX_TCP_RX_SEG_SIZE=1M",
        "UCX_RMA_ZCOPY_MAX_SEG_SIZE=256K",
        "UCX_RNDV_SCHEME=am",
        "UCX_NET_DEVICES=" + String.join(",", devices),
        "UCX_MAX_RMA_RAILS=" + devices.size(),
        "UCX_MAX_RNDV_RAILS=" + devices.size(),
        "UCX_MAX_EAGER_RAILS=" + devices.size());
  }

  /** Runs one of its tests, such as {@code ucp_get}, after one operation to warm up. */
  public double bytesPerSecond(String test, long size, int operations) {
    ServedProgram.requireOnPath(PROGRAM, "install UCX to compare with it");
    if (!test.equals("ucp_put_bw")) {
      return (double) size * operations / seconds(test, size, operations);
    }
    // The links' counters show more puts than it counts. The difference of two runs lacks them.
    return (double) size
        * operations
        / (seconds(test, size, operations + 1) - seconds(test, size, 1));
  }

  private double seconds(String test, long size, int operations) {
    List<String> command = new ArrayList<>(List.of("env"));
    command.addAll(settings());
    command.addAll(List.of(PROGRAM, "-t", test, "-s", "" + size, "-f", "-v"));
    List<String> said =
        new ServedProgram(PROGRAM, command, "Connection refused", placement)
            .run("-n", "" + operations, "-w", "1");
    // Its rate of operations is printed as a whole number, which is too coarse for large ones.
    return operations * Ucx.cellIn("overall_lat", said) / 1e6;
  }
}
