package dev.remora.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.remora.internal.benchmarks.pair.RegionPair;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;

/** A finished run of the command in this JVM, which has left no process behind. */
record Run(int status, String out, String err) {
  static Run of(String... args) {
    return with(RegionPair::op, args);
  }

  static Run with(DemoCommand.Transfers transfers, String... args) {
    var out = new StringWriter();
    var err = new StringWriter();
    int status =
        Main.commandLine(transfers, args)
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err))
            .execute(args);
    assertThat(ProcessHandle.current().descendants()).isEmpty();
    return new Run(status, out.toString(), err.toString());
  }

  /** Returns the output, which is JSON. */
  JsonNode json() {
    try {
      return new ObjectMapper().readTree(assertSucceeded());
    } catch (IOException e) {
      throw new AssertionError(out, e);
    }
  }

  /** Returns the output. */
  String assertSucceeded() {
    assertThat(err).isEmpty();
    assertThat(status).isZero();
    return out;
  }

  /** Returns the output of a benchmark, which says on the error stream when each case begins. */
  String assertMeasured(int cases) {
    assertThat(err.lines())
        .hasSize(cases)
        .allMatch(line -> line.matches("\\[\\d+/" + cases + "] .*"));
    assertThat(status).isZero();
    return out;
  }

  void assertFailed(int expectedStatus, String words) {
    assertThat(err).startsWith("remora: ").contains(words).hasLineCount(1);
    assertThat(status).isEqualTo(expectedStatus);
  }
}
