package dev.remora.internal.verbs.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.verbs.Programs;
import dev.remora.internal.verbs.TestSettings;
import dev.remora.internal.verbs.core.Context;
import dev.remora.internal.verbs.core.DeviceList;
import dev.remora.internal.verbs.core.ProtectionDomain;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("verbs")
class RegistrationTest {
  /** Registers 64 MiB, and prints how that failed. */
  static final class Probe {
    private Probe() {}

    public static void main(String[] args) {
      try (TestNode node = new TestSettings().node()) {
        node.register(64 << 20);
      } catch (TransportException e) {
        System.out.println(e.fault() + ": " + e.getMessage());
      }
    }
  }

  @Test
  void memlockFailureNamesTheLimitTheNeedAndTheFix() {
    Programs.requireGuest();
    // The capability exempts root from the limit.
    List<String> limited =
        List.of("prlimit", "--memlock=8388608", "setpriv", "--bounding-set=-ipc_lock");

    assertThat(Programs.java(limited, Probe.class))
        .contains("OUT_OF_MEMORY", "limit is 8388608 bytes", "needs 67108864", "ulimit -l");
  }

  @Test
  void regionAboveTheDeviceLimitIsRefused() {
    new TestSettings().node().close();
    var grants = new GrantTable();
    MemorySegment memory = Arena.ofAuto().allocate(4097);
    // Soft-RoCE has no such limit, so this sets one.
    try (var devices = new DeviceList();
        var context = new Context(devices.entries().getFirst());
        var domain = new ProtectionDomain(context)) {
      var pinner = new Pinner(domain, 4096);
      assertThat(pinner.tryUnpin(pinner.pin(grants.add(memory.asSlice(1)), 0))).isTrue();
      assertThatThrownBy(() -> pinner.pin(grants.add(memory), 0))
          .isInstanceOf(TransportException.class)
          .hasMessageContainingAll("4097 bytes", "max_mr_size", "4096 bytes");
    }
  }

  @Test
  void closedSegmentIsRefused() {
    MemorySegment closed;
    try (Arena arena = Arena.ofShared()) {
      closed = arena.allocate(8);
    }
    try (TestNode node = new TestSettings().node()) {
      assertThatThrownBy(() -> node.grant(closed))
          .isInstanceOf(TransportException.class)
          .hasMessageContaining("has been closed");
    }
  }
}
