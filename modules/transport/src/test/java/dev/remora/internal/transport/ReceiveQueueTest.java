package dev.remora.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.message.Receive;
import dev.remora.internal.transport.message.ReceiveQueue;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ReceiveQueueTest {
  private final Grant grant = new GrantTable().add(MemorySegment.NULL.reinterpret(80));
  private final ReceiveQueue queue = new ReceiveQueue(8, _ -> {});
  private final List<String> woken = new ArrayList<>();

  private Receive post(long offset) {
    assertThat(grant.tryAcquire()).isTrue();
    var receive = new Receive(grant, offset, true);
    queue.post(receive);
    return receive;
  }

  private ReceiveQueue.Claim claim(String name) {
    return queue.claim(() -> woken.add(name));
  }

  private ReceiveQueue.Claim waiting(String name) {
    ReceiveQueue.Claim claim = claim(name);
    assertThat(claim.take()).isNull();
    return claim;
  }

  @Test
  void receivesGoInOrderAndOneThatIsGivenBackKeepsItsTurn() {
    Receive first = post(0);
    Receive second = post(8);
    ReceiveQueue.Claim claim = claim("a");
    queue.giveBack(claim.take());
    assertThat(List.of(claim.take(), claim.take())).containsExactly(first, second);
    assertThat(woken).isEmpty();
  }

  @Test
  void takersAreServedInTurnAndNobodyJumpsTheLine() {
    ReceiveQueue.Claim a = waiting("a");
    ReceiveQueue.Claim b = waiting("b");
    assertThat(a.take()).isNull();

    Receive first = post(0);
    assertThat(b.take()).isNull();
    assertThat(a.take()).isEqualTo(first);
    assertThat(a.take()).isNull();
    Receive second = post(8);

    assertThat(b.take()).isEqualTo(second);
    assertThat(woken).containsExactly("a", "b");
  }

  @Test
  void takerThatLeavesPassesOnWhatWasSetAsideForIt() {
    ReceiveQueue.Claim a = waiting("a");
    waiting("b").cancel();
    ReceiveQueue.Claim c = waiting("c");
    Receive receive = post(0);
    a.cancel();

    assertThat(woken).containsExactly("a", "c");
    assertThat(c.take()).isEqualTo(receive);
    post(8);
    assertThat(queue.free()).as("nobody is left in line").isOne();
  }

  @Test
  void closeWakesEveryClaimAndEndsWithTheLast() {
    ReceiveQueue.Claim idle = claim("idle");
    ReceiveQueue.Claim inLine = waiting("in line");

    CompletableFuture<?> closed = queue.close();
    idle.cancel();

    assertThat(woken).containsExactlyInAnyOrder("idle", "in line");
    assertThat(closed).isNotDone();
    inLine.cancel();
    assertThat(closed).isDone();
  }

  @Test
  void closeLetsGoOfEveryGrantAlsoOfThoseThatComeBackLater() {
    ReceiveQueue.Claim late = waiting("late");
    post(0);
    post(8);
    post(16);
    Receive taken = claim("a").take();
    CompletableFuture<?> drained = grant.revoke().toCompletableFuture();

    var _ = queue.close();
    queue.giveBack(taken);
    assertThat(drained).isNotDone();
    late.cancel();

    assertThat(drained).isDone();
    assertThat(late.take()).isNull();
  }
}
