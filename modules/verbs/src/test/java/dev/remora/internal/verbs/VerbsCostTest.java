package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Prerequisite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerbsCostTest {
  @Test
  void linkPostsWhatTheCLoopDoesAndAllocatesNothing(@TempDir Path folder) throws IOException {
    Programs.requireCompiler();
    Prerequisite.require(
        Files.exists(Path.of("/usr/include/infiniband/verbs.h")),
        "libibverbs-dev is not installed");

    // Without escape analysis, so that the result does not depend on what the JIT gets to in time.
    String table =
        NothingProvider.measureIn(
            folder, "-XX:TieredStopAtLevel=1", "-DwarmUpRounds=1", "-Drounds=1");

    assertThat(table.lines().filter(line -> line.matches("\\| \\d+ B .*")))
        .hasSize(4)
        .allSatisfy(row -> assertThat(row).endsWith("| 0.000 |"));
  }
}
