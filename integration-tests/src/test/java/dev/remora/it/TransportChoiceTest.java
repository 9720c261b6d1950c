package dev.remora.it;

import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult.Reason;
import dev.remora.Results;
import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.it.Nodes.Member;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Which transport two nodes take, and what they say about it. */
@Tag("slow")
class TransportChoiceTest {
  private final LogLines log = new LogLines();
  private final Nodes nodes = new Nodes("auto");

  @AfterEach
  void stop() {
    nodes.close();
    log.close();
  }

  static String put(Member from, RdmaRegion target) {
    RdmaRegion source = filled(from.rdma(), target.buffer().size(), from.address().hashCode());
    String transport = get(from.rdma().put(source.buffer(), target.buffer())).transport();
    Bytes.assertSame(target.segment(), source.segment());
    return transport;
  }

  @Test
  void eachPairTakesItsOwnFastestWithOneHandle() {
    Member owner = nodes.start("", Faults.without("verbs"));
    Member near = nodes.start();
    Member far = nodes.start("", Faults.without("shm"));
    RdmaRegion target = get(owner.rdma().allocate(100_000));

    assertThat(put(near, target)).isEqualTo("shm");
    assertThat(put(far, target)).isEqualTo("tcp");
    assertThat(put(far, target)).isEqualTo("tcp");
    assertThat(put(near, get(far.rdma().allocate(8)))).isIn("tcp", "verbs");

    assertThat(log.choice(near.address(), owner.address())).endsWith("over shm.");
    assertThat(log.choice(far.address(), owner.address()))
        .contains("over tcp", "Not shm: it is withheld", "Not verbs: ");
    assertThat(log.choice(near.address(), far.address()))
        .contains("Not shm: the peer refused: it is withheld");
  }

  @Test
  @Tag("verbs")
  void nodeWithoutNicUsesTheSameHandleOverTcp() {
    new Nodes("verbs").close();
    Member owner = nodes.start("", Faults.without("shm"));
    Member withNic = nodes.start();
    Member without = nodes.start("remora.verbs.device = no_such_nic");
    RdmaRegion target = get(owner.rdma().allocate(100_000));

    assertThat(put(withNic, target)).isEqualTo("verbs");
    assertThat(put(without, target)).isEqualTo("tcp");

    assertThat(log.choice(without.address(), owner.address()))
        .contains("over tcp", "Not verbs: ", "no_such_nic");
  }

  @Test
  void forcedTransportNeverFallsBack() {
    Member forced = nodes.start("remora.transport = shm");
    Member other = nodes.start("", Faults.without("shm"));
    RdmaRegion target = get(other.rdma().allocate(8));

    assertThat(
            refusal(
                forced.rdma().put(filled(forced.rdma(), 8, 1).buffer(), target.buffer()),
                Reason.UNREACHABLE))
        .contains("Not shm: the peer refused: it is withheld")
        .doesNotContain("tcp");
    Bytes.assertZero(target.segment());
  }

  @Test
  void pairLeavesShmWhenTheSystemForbidsItsWayToRegisteredMemory() {
    Member a = nodes.start("", Faults.without("verbs"));
    Member b = nodes.start();
    assertThat(put(a, get(b.rdma().allocate(8)))).isEqualTo("shm");

    a.faults().reports =
        (transport, status) -> transport.equals("shm") ? ChunkStatus.UNREACHABLE_MEMORY : status;

    assertThat(put(a, get(b.rdma().register(Arena.ofAuto().allocate(3_000_000))))).isEqualTo("tcp");
    assertThat(log.choice(a.address(), b.address(), "tcp")).contains("Not shm: the system forbids");
  }

  @Test
  void pairReturnsToShmIfNothingElseWorks() {
    Member a = nodes.start();
    Member b = nodes.start("remora.transport = shm");
    RdmaRegion target = get(b.rdma().allocate(8));
    a.faults().reports = (_, _) -> ChunkStatus.UNREACHABLE_MEMORY;
    assertThat(
            Results.failure(
                    a.rdma().put(filled(a.rdma(), 8, 1).buffer(), target.buffer()),
                    Reason.UNREACHABLE)
                .message())
        .contains("the system forbids");

    a.faults().reports = (_, status) -> status;
    assertThat(put(a, target)).isEqualTo("shm");
  }

  @Test
  void peerInAnotherPidNamespaceIsReachedOverTcp() throws IOException {
    List<String> unshare =
        List.of("unshare", "--user", "--map-root-user", "--pid", "--kill-child", "--mount-proc");
    assertThat(choiceFor(new Jvm(unshare, Jvm.NATIVE_ACCESS))).contains("PID namespace");
  }

  @Test
  void peerOfAnotherUserIsReachedOverTcp() throws IOException {
    // The capability lets it read the class path, and nothing of this process.
    List<String> nobody =
        List.of(
            "setpriv",
            "--reuid=65534",
            "--regid=65534",
            "--clear-groups",
            "--inh-caps=+dac_read_search",
            "--ambient-caps=+dac_read_search");
    assertThat(choiceFor(new Jvm(nobody, Jvm.NATIVE_ACCESS))).contains("user");
  }

  @Test
  void peerThatMayCallNoNativeCodeAllocatesAndIsReachedOverTcp() throws IOException {
    assertThat(choiceFor(new Jvm(List.of(), "--illegal-native-access=deny")))
        .contains("native access");
  }

  private String choiceFor(Jvm jvm) throws IOException {
    jvm.requirePrefix();
    Member a = nodes.start("", Faults.without("verbs"));
    try (var b = new OwnerProcess(a, "auto", jvm)) {
      RdmaBuffer far = b.make(3_000_000, 0, true);
      RdmaRegion back = get(a.rdma().allocate(3_000_000));

      assertThat(get(a.rdma().put(filled(a.rdma(), 3_000_000, 5).buffer(), far)).transport())
          .isEqualTo("tcp");
      assertThat(get(a.rdma().put(far, back.buffer())).transport()).isEqualTo("tcp");

      assertThat(b.holds(far, 5)).isTrue();
      Bytes.assertSame(back.segment(), Bytes.fill(Arena.ofAuto().allocate(3_000_000), 5));
      return log.choice(a.address(), far.owner());
    }
  }
}
