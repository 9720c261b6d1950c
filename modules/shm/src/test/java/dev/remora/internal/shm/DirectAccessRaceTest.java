package dev.remora.internal.shm;

import static dev.remora.internal.transport.spi.DirectAccess.Outcome.DECLINED;
import static dev.remora.internal.transport.spi.DirectAccess.Outcome.DONE;
import static dev.remora.internal.transport.spi.DirectAccess.Outcome.LOST;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.queue.TransferQueue;
import dev.remora.internal.transport.spi.DirectAccess;
import dev.remora.internal.transport.spi.DirectAccess.Outcome;
import dev.remora.internal.transport.spi.Verb;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Several threads use a link's direct access while the grant, the link or the owner goes away. */
class DirectAccessRaceTest extends ShmFixture {
  private static final int THREADS = 4;
  private static final int ROUNDS = 30;
  private static final int BYTES = 4096;

  enum Ending {
    REVOCATION,
    CLOSE_OF_THE_LINK,
    CLOSE_OF_THE_PASSIVE_END
  }

  /** How many additions a thread completed, and the first outcome that was not DONE. */
  private record Tally(long additions, Outcome last) {}

  @ParameterizedTest
  @EnumSource
  void noByteMovesAfterTheEndAndEachAdditionCountsOnce(Ending ending) throws Exception {
    for (int round = 0; round < ROUNDS; round++) {
      try (var connection = new TestConnection(near.device(), far.device())) {
        Grant target = far.allocate(Long.BYTES + BYTES);
        Order add = Order.atomic(Verb.FETCH_ADD, target.ref(), 0, 1, 0);
        connection.run(add).assertCompleted();
        List<FutureTask<Tally>> callers = start(connection.queue().link().direct(), target.ref());
        connection.run(add).assertCompleted();

        switch (ending) {
          case REVOCATION -> far.revoke(target);
          case CLOSE_OF_THE_LINK -> connection.queue().detach("closed");
          case CLOSE_OF_THE_PASSIVE_END -> TestNode.release(connection.passive());
        }
        long counted = target.memory().get(JAVA_LONG, 0);
        target.memory().fill((byte) 0);

        long additions = 2;
        for (FutureTask<Tally> caller : callers) {
          assertThat(caller.get().last()).isEqualTo(DECLINED);
          additions += caller.get().additions();
        }
        assertThat(counted).isEqualTo(additions);
        Bytes.assertZero(target.memory());
      }
    }
  }

  @Test
  void killedOwnerEndsEveryCaller() throws Exception {
    var queue = new TransferQueue(0, false, null);
    try (var owner = new ChildNode()) {
      queue.attach(owner.linkFrom(near.device()));
      GrantRef target = owner.grant(true, Long.BYTES + BYTES);
      run(queue, Verb.READ, near.register(8), target).assertCompleted();
      DirectAccess direct = queue.link().direct();
      List<FutureTask<Tally>> callers = start(direct, target);

      owner.kill();

      assertThat(direct.atomic(Verb.FETCH_ADD, target, 0, 1, 0, new long[1])).isEqualTo(DECLINED);
      for (FutureTask<Tally> caller : callers) {
        assertThat(caller.get().last()).isIn(DECLINED, LOST);
      }
    } finally {
      queue.failAll(Fault.SHUT_DOWN, "the test is over");
    }
  }

  /** Repeats until the owner's end falls into some caller's operation, as it mostly does. */
  @Test
  void operationDuringWhichTheOwnerEndsIsLost() throws Exception {
    boolean lost = false;
    for (int round = 0; round < 200 && !lost; round++) {
      try (var owner = new TestNode(_ -> ShmDevice.open());
          var connection = new TestConnection(near.device(), owner.device())) {
        GrantRef target = owner.allocate(Long.BYTES + BYTES).ref();
        connection.run(Verb.READ, near.register(8), target).assertCompleted();
        List<FutureTask<Tally>> callers = start(connection.queue().link().direct(), target);

        owner.device().close();

        for (FutureTask<Tally> caller : callers) {
          lost |= caller.get().last() == LOST;
        }
      }
    }
    assertThat(lost).isTrue();
  }

  /** Returns once each caller has completed an operation. */
  private List<FutureTask<Tally>> start(DirectAccess direct, GrantRef target)
      throws InterruptedException {
    MemorySegment ones = near.register(BYTES).memory().fill((byte) 1);
    var running = new CountDownLatch(THREADS);
    List<FutureTask<Tally>> callers =
        Stream.generate(() -> new FutureTask<>(() -> call(direct, ones, target, running)))
            .limit(THREADS)
            .toList();
    callers.forEach(Thread.ofPlatform().daemon()::start);
    assertThat(running.await(1, TimeUnit.MINUTES)).isTrue();
    return callers;
  }

  private static Tally call(
      DirectAccess direct, MemorySegment source, GrantRef target, CountDownLatch running) {
    long[] previous = new long[1];
    for (long additions = 0; ; additions++) {
      Outcome outcome = direct.move(true, source, 0, target, Long.BYTES, BYTES);
      if (outcome == DONE) {
        outcome = direct.atomic(Verb.FETCH_ADD, target, 0, 1, 0, previous);
      }
      if (outcome != DONE) {
        return new Tally(additions, outcome);
      }
      if (additions == 0) {
        running.countDown();
      }
    }
  }
}
