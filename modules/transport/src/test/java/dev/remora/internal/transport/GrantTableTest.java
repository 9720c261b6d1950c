package dev.remora.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;

class GrantTableTest {
  private final GrantTable table = new GrantTable();
  private final MemorySegment memory = Arena.ofAuto().allocate(10_000).asSlice(123);

  @Test
  void reusedSlotGetsAnotherKeyAndOtherAddresses() {
    Grant first = table.add(memory);
    table.remove(first);
    Grant second = table.add(memory);

    assertThat(second.slot()).isEqualTo(first.slot());
    assertThat(table.find(first.slot(), first.key())).isNull();
    assertThat(table.find(second.slot(), second.key())).isSameAs(second);
    assertThat(second.base()).isGreaterThan(first.base() + memory.byteSize());
    assertThat(second.base() % 4096).isEqualTo(memory.address() % 4096);
  }

  @Test
  void revocationRefusesNewUsersAndWaitsForPresentOnes() {
    Grant grant = table.add(memory);
    assertThat(grant.tryAcquire()).isTrue();

    var drained = grant.revoke().toCompletableFuture();
    assertThat(grant.tryAcquire()).isFalse();
    assertThat(drained).isNotDone();

    grant.release();
    assertThat(drained).isDone();
  }
}
