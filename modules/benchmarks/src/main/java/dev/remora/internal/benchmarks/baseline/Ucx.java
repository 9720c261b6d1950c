package dev.remora.internal.benchmarks.baseline;

import dev.remora.internal.benchmarks.Case;
import dev.remora.internal.benchmarks.pair.Operation;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.util.ArrayList;
import java.util.List;

/** {@code ucx_perftest} between two processes, over shared memory or TCP. */
final class Ucx extends Counted {
  private static final String PROGRAM = "ucx_perftest";
  private static final String PING_PONG = "ucp_put_lat";
  private static final String RATE_COLUMN = "overall_mr";
  private static final int MOST_OUTSTANDING = 1024;
  private static final int FEWEST_SMALL_OPERATIONS = 1000;

  private final String test;
  private final List<String> command;
  private final boolean small;

  private Ucx(String test, List<String> command, boolean small) {
    this.small = small;
    this.test = test;
    this.command = command;
  }

  static Ucx of(boolean shm, Case what) {
    ServedProgram.requireOnPath(PROGRAM, "install UCX to compare with it");
    long outstanding = Math.min((long) what.window() * what.batch(), MOST_OUTSTANDING);
    String test =
        what.operation() == Operation.GET
            ? "ucp_get"
            : outstanding == 1 && what.size() <= Baselines.SMALL_BYTES ? PING_PONG : "ucp_put_bw";
    List<String> command = new ArrayList<>(List.of("env"));
    command.addAll(shm ? List.of("UCX_TLS=sm,self") : List.of("UCX_TLS=tcp", "UCX_NET_DEVICES=lo"));
    command.addAll(
        List.of(PROGRAM, "-t", test, "-s", "" + what.size(), "-O", "" + outstanding, "-f", "-v"));
    return new Ucx(test, command, what.size() <= Baselines.SMALL_BYTES);
  }

  /** Its ping-pong counts each way as an operation, where all other figures count round trips. */
  static double rateIn(String test, List<String> lines) {
    return cellIn(RATE_COLUMN, lines) / (test.equals(PING_PONG) ? 2 : 1);
  }

  static double cellIn(String title, List<String> lines) {
    for (int i = 0; i + 1 < lines.size(); i++) {
      int column = List.of(lines.get(i).strip().split(",", -1)).indexOf(title);
      String[] cells = lines.get(i + 1).strip().split(",", -1);
      if (column >= 0 && column < cells.length && cells[column].matches("[1-9]\\d*(\\.\\d+)?")) {
        return Double.parseDouble(cells[column]);
      }
    }
    throw new RunFailure(
        PROGRAM + " printed no rate above zero: " + ServedProgram.lastWords(lines));
  }

  @Override
  public String name() {
    return "UCX " + test;
  }

  @Override
  public String detail() {
    return String.join(" ", command.subList(1, command.size()));
  }

  @Override
  public boolean runsInThisJvm() {
    return false;
  }

  /** A shorter run times only its own start, and its low rate would keep the next run short. */
  @Override
  long fewestOperations() {
    return small ? FEWEST_SMALL_OPERATIONS : 1;
  }

  @Override
  double rateOf(long operations) {
    return rateIn(
        test,
        new ServedProgram(PROGRAM, command, "Connection refused")
            .run("-n", "" + operations, "-w", "" + (operations / 10 + 2)));
  }
}
