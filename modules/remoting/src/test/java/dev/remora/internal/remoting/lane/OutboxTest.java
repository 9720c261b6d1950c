package dev.remora.internal.remoting.lane;

import static dev.remora.internal.remoting.lane.Outbox.Admission.BYPASSED;
import static dev.remora.internal.remoting.lane.Outbox.Admission.FULL;
import static dev.remora.internal.remoting.lane.Outbox.Admission.QUEUED;
import static dev.remora.internal.remoting.lane.ScriptedLane.message;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayDeque;
import org.junit.jupiter.api.Test;

class OutboxTest {
  private static final int MIB = 1 << 20;

  private final QueueBudget budget = new QueueBudget(16 * MIB);
  private final Outbox outbox = new Outbox(budget);

  @Test
  void slowPeersTogetherStayWithinTheBudgetAndLeaveRoomForOthers() {
    assertThat(fill(outbox, MIB)).isEqualTo(11);
    assertThat(fill(new Outbox(budget), MIB)).isEqualTo(3);
    assertThat(fill(new Outbox(budget), MIB)).isEqualTo(1);
    for (int peer = 0; peer < 20; peer++) {
      fill(new Outbox(budget), MIB);
    }
    assertThat(budget.used()).isLessThanOrEqualTo(17L * MIB);
    assertThat(new Outbox(budget).offer(message("to", 0, 100))).isEqualTo(QUEUED);
  }

  @Test
  void oneMessageMayBeLargerThanTheBudgetAndSmallOnesStillPass() {
    assertThat(outbox.offer(message("to", 0, 20 * MIB))).isEqualTo(QUEUED);
    assertThat(outbox.offer(message("to", 1, MIB))).isEqualTo(FULL);
    assertThat(outbox.offer(message("to", 2, 100))).isEqualTo(QUEUED);
    assertThat(new Outbox(budget).offer(message("to", 3, 4 * MIB))).isEqualTo(QUEUED);
  }

  @Test
  void emptyMessagesAreBoundedToo() {
    assertThat(fill(outbox, 0)).isCloseTo(8 * MIB * 2 / 3 / Entry.OVERHEAD_BYTES, within(1));
    assertThat(outbox.offer(new Barrier(() -> {}))).isEqualTo(QUEUED);

    outbox.takeAll(new ArrayDeque<>()).forEach(outbox::release);
    assertThat(budget.used()).isZero();
  }

  @Test
  void theBypassStartsOnlyWhenNothingWaitsAndEndsOnlyWhenNobodyIsInIt() {
    outbox.offer(message("to", 0, 1));
    assertThat(outbox.tryStartBypass()).isFalse();
    assertThat(outbox.tryEnterBypass()).isFalse();

    outbox.takeAll(new ArrayDeque<>());
    assertThat(outbox.tryStartBypass()).isTrue();
    assertThat(outbox.offer(message("to", 1, 1))).isEqualTo(BYPASSED);
    assertThat(outbox.tryEnterBypass()).isTrue();

    assertThat(outbox.tryEndBypass()).isFalse();
    assertThat(outbox.tryEnterBypass()).isFalse();
    outbox.leaveBypass();
    assertThat(outbox.tryEndBypass()).isTrue();
  }

  private static int fill(Outbox outbox, int size) {
    int count = 0;
    while (outbox.offer(message("to", count, size)) == QUEUED) {
      count++;
    }
    return count;
  }
}
