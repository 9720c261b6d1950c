package dev.remora.internal.cli;

import dev.remora.internal.benchmarks.Benchmark;
import dev.remora.internal.benchmarks.Case;
import java.io.Console;
import java.io.PrintWriter;
import java.util.Optional;

/** Says how far a benchmark is: on one line of a terminal, or else with a line for each case. */
final class BenchProgress implements Benchmark.Progress, AutoCloseable {
  private static final String CLEAR_LINE = "\r\033[K";

  private final PrintWriter out;
  private final boolean terminal =
      Optional.ofNullable(System.console()).filter(Console::isTerminal).isPresent();
  private int announced = -1;

  BenchProgress(PrintWriter out) {
    this.out = out;
  }

  @Override
  public void onStep(int done, int cases, Case what, String step) {
    String line = "[%d/%d] %s".formatted(done + 1, cases, BenchTable.label(what));
    if (terminal) {
      out.print(CLEAR_LINE + line + ": " + step);
    } else if (done != announced) {
      out.println(line);
    }
    announced = done;
    out.flush();
  }

  @Override
  public void close() {
    if (terminal) {
      out.print(CLEAR_LINE);
      out.flush();
    }
  }
}
