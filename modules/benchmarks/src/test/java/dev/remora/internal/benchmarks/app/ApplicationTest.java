package dev.remora.internal.benchmarks.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.benchmarks.pair.Mismatch;
import dev.remora.internal.benchmarks.pair.Operation;
import java.time.Duration;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.Address;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApplicationTest {
  private final ActorSystem system = ActorSystem.create("local");

  @AfterEach
  void stop() {
    system.terminate();
    system.getWhenTerminated().toCompletableFuture().join();
  }

  @ParameterizedTest
  @CsvSource({"ROUND_TRIP, 1, 1, 1", "ONE_WAY, 9, 8, 4", "BUSY, 2, 128, 128"})
  void aRoundOfNoTimeSendsEachWindowOnce(Operation operation, int window, long sent, long replies) {
    var traffic = new Traffic(operation, 100, window);
    Application application = start(traffic, traffic);

    for (long seed = 1; seed <= 2; seed++) {
      Tally tally = application.run(seed, Duration.ZERO);

      assertThat(tally.sent()).isEqualTo(sent);
      assertThat(tally.replies()).isEqualTo(replies);
    }
  }

  @Test
  void aReceiverThatExpectsOtherBytesFailsTheRound() {
    Application application =
        start(new Traffic(Operation.ONE_WAY, 100, 8), new Traffic(Operation.ONE_WAY, 101, 8));

    assertThatThrownBy(() -> application.run(1, Duration.ZERO)).hasCauseInstanceOf(Mismatch.class);
  }

  private Application start(Traffic senders, Traffic receivers) {
    Application.startReceivers(system, receivers);
    return new Application(system, senders, new Address("pekko", system.name()));
  }
}
