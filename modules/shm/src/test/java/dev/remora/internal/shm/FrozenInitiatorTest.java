package dev.remora.internal.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.remora.internal.shm.control.Answer;
import dev.remora.internal.shm.control.ControlFile;
import dev.remora.internal.shm.control.Lane;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.memory.Allocator;
import dev.remora.internal.transport.memory.Block;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.transport.spi.Verb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** This JVM owns the memory, and another is stopped in the middle of a put to it. */
@Tag("slow")
class FrozenInitiatorTest extends ShmFixture {
  private final GrantTable grants = new GrantTable();
  private ChildNode initiator;
  private Block block;
  private Releasable registration;
  private PassiveEnd end;

  @AfterEach
  void stopChild() {
    if (initiator != null) {
      initiator.close();
    }
    Stream.of(end, registration, block).filter(Objects::nonNull).forEach(TestNode::release);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void releaseWaitsUntilThePeerResumesAndThenNoByteMoves(boolean allocated) throws IOException {
    assumeTrue(
        allocated || !yamaRestrictsPtrace(), "Yama keeps a child out of its parent's memory");
    freezeInMidCopy(allocated);
    assertThat(registration.tryRelease()).isFalse();
    assertThat(registration.tryRelease()).isFalse();

    initiator.resume();
    spinUntilReleased(registration);
    block.segment().fill((byte) 0);

    assertThat(initiator.reply()).isEqualTo(Fault.STALE_HANDLE.toString());
    Bytes.assertZero(block.segment());
  }

  @Test
  void releaseFinishesWhenThePeerIsKilled() throws IOException {
    freezeInMidCopy(true);
    assertThat(registration.tryRelease()).isFalse();
    assertThat(end.tryRelease()).isFalse();

    initiator.kill();

    assertThat(registration.tryRelease()).isTrue();
    assertThat(end.tryRelease()).isTrue();
    try (var successor = new TestConnection(near.device(), far.device())) {
      assertThat(laneOf(successor.passive())).isEqualTo(laneOf(end));
      Grant target = grants.add(block.segment());
      registration = far.device().register(target);
      successor.run(Verb.WRITE, near.allocate(8), target.ref()).assertCompleted();
    }
  }

  @Test
  void otherGrantsAreReleasedMeanwhile() throws IOException {
    freezeInMidCopy(true);
    assertThat(far.device().register(grants.add(block.segment())).tryRelease()).isTrue();
  }

  @Test
  void passiveEndKeepsItsLaneUntilThePeerResumes() throws IOException {
    freezeInMidCopy(true);
    assertThat(end.tryRelease()).isFalse();
    try (var other = new TestConnection(near.device(), far.device())) {
      assertThat(laneOf(other.passive())).isNotEqualTo(laneOf(end));
    }

    initiator.resume();
    spinUntilReleased(end);
    block.segment().fill((byte) 0);

    assertThat(initiator.reply()).contains("closed the connection");
    Bytes.assertZero(block.segment());
  }

  @Test
  void releaseStillWaitsAfterTheDeviceHasClosed() throws IOException {
    freezeInMidCopy(true);
    far.device().close();
    assertThat(registration.tryRelease()).isFalse();

    initiator.resume();
    spinUntilReleased(registration);
    block.segment().fill((byte) 0);

    assertThat(initiator.reply()).contains("closed its shared-memory device");
    Bytes.assertZero(block.segment());
  }

  private void freezeInMidCopy(boolean allocated) throws IOException {
    long size = ChildMain.PUT_BYTES;
    block = allocated ? ((Allocator) far.device()).allocate(size) : Block.allocatePrivate(size);
    Grant target = grants.add(block.segment());
    registration = far.device().register(target);
    initiator = new ChildNode();
    end = initiator.connectTo(far.device());
    initiator.tell("putUntilRefused", target.slot(), target.key());
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> block.segment().get(JAVA_BYTE, size - 1) != 0);

    Answer answer = Answer.fromBytes(end.answer());
    ControlFile control = ControlFile.mapOf(answer.owner());
    Lane lane = control.pollerLane(answer);
    for (initiator.freeze(); !lane.isBusyWith(target.slot()); initiator.freeze()) {
      initiator.resume();
    }
    control.unmap();
  }

  /** Leaves a late copy no time to finish between the release and the check. */
  private static void spinUntilReleased(Releasable resource) {
    while (!resource.tryRelease() && !Thread.currentThread().isInterrupted()) {
      Thread.onSpinWait();
    }
  }

  private static int laneOf(PassiveEnd passive) {
    return Answer.fromBytes(passive.answer()).connection();
  }

  private static boolean yamaRestrictsPtrace() throws IOException {
    Path scope = Path.of("/proc/sys/kernel/yama/ptrace_scope");
    return Files.exists(scope) && !Files.readString(scope).strip().equals("0");
  }
}
