package dev.remora.it;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The fault run for several links; see docs/internals/fault-test.md. */
class PathCutsTest {
  private final PathCuts cuts = new PathCuts(Long.getLong("seed", 7));

  @AfterEach
  void stop() throws IOException {
    cuts.close();
  }

  @Test
  @Tag("slow")
  void noLateWriteInAHundredCuts() {
    System.out.println(cuts.run(100));
  }

  @Test
  @Tag("long")
  void noLateWriteInTenThousandCuts() {
    System.out.println(cuts.run(10_000));
  }

  @Test
  @Tag("long")
  void runFindsATargetThatConfirmsAFenceAndKeepsItsEnd() {
    cuts.pair.faultsOfB.fakesReleases = true;
    assertThatThrownBy(() -> cuts.run(200)).hasMessageContaining("late write");
  }
}
