package dev.remora.internal.shm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.RecordedTransfer;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.queue.TransferQueue;
import dev.remora.internal.transport.spi.Verb;
import java.io.IOException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** This JVM is the initiator, and another owns the memory. */
@Tag("slow")
class OwnerProcessTest extends ShmFixture {
  private static final long SIZE = (3 << 20) + 5;

  private final TransferQueue queue = new TransferQueue(0, false, null);
  private ChildNode owner;

  @BeforeEach
  void connect() throws IOException {
    owner = new ChildNode();
    queue.attach(owner.linkFrom(near.device()));
  }

  @AfterEach
  void disconnect() {
    queue.failAll(Fault.SHUT_DOWN, "the test is over");
    if (owner != null) {
      owner.close();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void getsAndPutsWhileTheOwnerDoesNothing(boolean allocated) throws IOException {
    GrantRef remote = owner.grant(allocated, SIZE);
    Grant local = near.register(SIZE);
    owner.freeze();

    run(queue, Verb.READ, local, remote).assertCompleted();
    Bytes.assertSame(local.memory(), Bytes.fill(near.register(SIZE).memory(), ChildNode.SEED));
    Bytes.fill(local.memory(), 99);
    run(queue, Verb.WRITE, local, remote).assertCompleted();

    owner.resume();
    assertThat(owner.ask("holds", remote.slot(), 99)).isEqualTo("true");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void putToKilledOwnerDoesNotRun(boolean allocated) throws IOException {
    GrantRef remote = owner.grant(allocated, 64);
    Grant local = near.allocate(64);
    run(queue, Verb.WRITE, local, remote).assertCompleted();

    owner.kill();
    RecordedTransfer put = run(queue, Verb.WRITE, local, remote);

    assertThat(put.hasResult()).isFalse();
    assertThat(queue.lossDetail()).contains("has exited");
    queue.failAll(Fault.UNREACHABLE, "no peer");
    assertThat(put.assertFailed(Fault.UNREACHABLE).touched()).isFalse();
  }

  @Test
  void idleLinkIsWokenWhenItsOwnerIsKilled() throws InterruptedException {
    assertWokenByTheKill();
  }

  @Test
  void idleLinkIsWokenWhereTheKernelReportsNoExit() throws Exception {
    queue.detach("the test connects anew");
    var restricted =
        new FutureTask<>(
            () -> {
              Kernel.forbidPidfdOnThisThread();
              return owner.linkFrom(near.device());
            });
    Thread.ofPlatform().start(restricted);
    queue.attach(restricted.get());

    assertWokenByTheKill();
  }

  private void assertWokenByTheKill() throws InterruptedException {
    var wakeUps = new Semaphore(0);
    queue.link().arm(wakeUps::release);

    owner.kill();

    do {
      assertThat(wakeUps.tryAcquire(20, TimeUnit.SECONDS)).as("woken").isTrue();
      queue.pump(System.nanoTime());
    } while (queue.link() != null);
    assertThat(queue.lossDetail()).contains("has exited");
  }
}
