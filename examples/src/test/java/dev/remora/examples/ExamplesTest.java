package dev.remora.examples;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Each example checks its own result, and throws if it is wrong. */
class ExamplesTest {
  private static final String[] NO_ARGUMENTS = {};

  @Test
  void aLargeReplyComesWhole() {
    LargeReply.main(NO_ARGUMENTS);
  }

  @Test
  void trainersSeeNoTornWeights() {
    ParameterServer.main(NO_ARGUMENTS);
  }

  @Test
  void aShufflePutsEveryPartitionInItsPlace() {
    Shuffle.main(NO_ARGUMENTS);
  }

  @Test
  void aLookupGivesTheRowsThatWereAskedFor() {
    RowStore.main(NO_ARGUMENTS);
  }

  @Test
  void workersThatComeAndGoGetEachVersionWhole() throws IOException {
    WeightVersions.main(NO_ARGUMENTS);
  }
}
