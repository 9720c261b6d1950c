package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.TestNode;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.core.Provider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs what Remora does for other providers on a real device. */
@Tag("verbs")
class WorkaroundsTest {
  @Test
  void softRoceIsRecognised() {
    Programs.requireGuest();
    try (Nic nic = new TestSettings().nic()) {
      assertThat(nic.provider()).isEqualTo(Provider.RXE);
    }
  }

  @Test
  void refusalWhoseRequestIsNotKnownRunsNothingAgain() {
    try (TestNode node = new TestSettings().nodeAs(Provider.OTHER)) {
      BlameCases.assertRefusalAmongOthersIsUnknown(node);
    }
  }
}
