package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.ConnectedDevices;
import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.Grant.Purpose;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.spi.Verb;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Grants as memory windows, on a device that has them. */
abstract class MemoryWindowContract extends ConnectedDevices {
  @Test
  void windowGivesItsOwnAccessAndDiesWithoutItsCover() {
    Grant parent = far.allocate(10_000);
    Grant local = near.allocate(5000);
    Bytes.fill(parent.memory(), 1);
    MemorySegment part = parent.memory().asSlice(100, 5000);
    Grant window = far.grant(part.asReadOnly(), Purpose.WINDOW, parent);
    GrantRef ref = window.ref();
    var widened = new GrantRef(ref.slot(), ref.key(), ref.base(), ref.rkey(), 9000, false);

    connection.run(Verb.READ, local, ref).assertCompleted();
    Bytes.assertSame(local.memory(), part);
    connection.run(Verb.WRITE, local, widened).assertFailed(Fault.STALE_HANDLE);

    far.revoke(window);
    connection.run(Verb.READ, local, ref).assertFailed(Fault.STALE_HANDLE);
    connection.run(Order.atomic(Verb.FETCH_ADD, parent.ref(), 0, 1, 0)).assertCompleted();
  }

  @Test
  void windowOutlivesItsRevokedCoverAndServesAsALocalEnd() {
    Grant parent = near.allocate(10_000);
    Grant other = far.allocate(5000);
    Bytes.fill(other.memory(), 1);
    Grant window = near.grant(parent.memory().asSlice(5000), Purpose.WINDOW, parent);
    near.revoke(parent);

    connection.run(Verb.READ, window, other.ref()).assertCompleted();

    Bytes.assertSame(window.memory(), other.memory());
    try (var back = new TestConnection(far.device(), near.device())) {
      back.run(Verb.WRITE, other, parent.ref()).assertFailed(Fault.STALE_HANDLE);
      back.run(Verb.WRITE, other, window.ref()).assertCompleted();
    }
    Bytes.assertZero(parent.memory().asSlice(0, 5000));
  }

  @Test
  void noKeyComesTwiceAtOneAddress() {
    Grant parent = far.allocate(64);
    Set<Integer> keys = new HashSet<>();

    while (parent.takesWindows()) {
      Grant window = far.grant(parent.memory(), Purpose.WINDOW, parent);
      assertThat(keys.add(window.ref().rkey())).isTrue();
      far.revoke(window);
    }

    assertThat(keys).hasSize(255);
    assertThatThrownBy(() -> far.grant(parent.memory(), Purpose.WINDOW, parent))
        .hasMessageContaining("no memory window");
  }
}
