package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.core.QueuePair;
import dev.remora.internal.verbs.core.Undo;
import dev.remora.internal.verbs.raw.Constants;
import dev.remora.internal.verbs.raw.IbvAhAttr;
import dev.remora.internal.verbs.raw.IbvGlobalRoute;
import dev.remora.internal.verbs.raw.IbvQpAttr;
import dev.remora.internal.verbs.raw.IbvQpInitAttr;
import dev.remora.internal.verbs.raw.QueueVerbs;
import dev.remora.internal.verbs.rc.PollerQueues;
import dev.remora.internal.verbs.rc.UnconnectedQueuePair;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Compares what Remora reports and sets with what the device tells others. */
@Tag("verbs")
class InventoryTest {

  @Test
  void inventoryAgreesWithIbvDevinfo() {
    Programs.requireGuest();
    DeviceInfo device =
        Inventory.list().stream().filter(it -> it.name().equals("rxe0")).findAny().orElseThrow();
    PortInfo port = device.ports().getFirst();
    List<String> theirs =
        Programs.shell("ibv_devinfo -v -d rxe0")
            .lines()
            .map(line -> line.strip().replaceAll("\\s+", " "))
            .toList();
    assertThat(theirs)
        .contains(
            "fw_ver: " + device.firmwareVersion(),
            "node_guid: " + "%016x".formatted(device.guid()).replaceAll("(....)(?!$)", "$1:"),
            "vendor_id: 0x%04x".formatted(device.vendorId()),
            "vendor_part_id: " + device.partId(),
            "hw_ver: 0x%X".formatted(device.hardwareVersion()),
            "phys_port_cnt: " + device.ports().size(),
            "port: " + port.number(),
            "state: PORT_%s (4)".formatted(port.state()),
            "phys_state: %s (5)".formatted(port.physicalState()),
            "active_mtu: %d (5)".formatted(port.mtuBytes()),
            "sm_lid: " + port.smLid(),
            "port_lid: " + port.lid(),
            "port_lmc: 0x%02x".formatted(port.lmc()),
            "link_layer: " + port.linkLayer(),
            "port_cap_flags: 0x%08x".formatted(port.capabilityMask()),
            "active_width: %s (1)".formatted(port.speed().replace(" SDR", "")),
            "active_speed: %s Gbps (1)".formatted(port.bitsPerSecond() / 1e9),
            "max_mr_size: 0xffffffffffffffff");
    Map<String, Long> limits = new HashMap<>(device.limits());
    assertThat(limits.remove("max_mr_size")).isEqualTo(Long.MAX_VALUE);
    assertThat(limits)
        .isNotEmpty()
        .allSatisfy((key, value) -> assertThat(theirs).contains(key + ": " + value));
    assertThat(port.gids())
        .containsExactlyElementsOf(
            theirs.stream()
                .filter(line -> line.startsWith("GID["))
                .map(InventoryTest::gidOf)
                .toList())
        .hasSize(2);
  }

  /** Soft-RoCE keeps no service level, so {@link StandInContracts} reads that back. */
  @Test
  void trafficClassReachesTheQueuePair() {
    Programs.requireGuest();
    assertThat(
            IbvGlobalRoute.TRAFFIC_CLASS.get(
                IbvAhAttr.GRH.of(pathWith(new TestSettings().trafficClass(106)))))
        .isEqualTo(106);
  }

  /** The {@code ibv_ah_attr} that a connected queue pair reports. */
  static MemorySegment pathWith(TestSettings settings) {
    try (Nic nic = settings.nic();
        var undo = new Undo()) {
      QueuePair queuePair = new PollerQueues(nic).create(0, undo).queuePair();
      var unconnected = new UnconnectedQueuePair(queuePair, nic, 0);
      unconnected.connect(unconnected.endpoint());
      Arena arena = Arena.ofAuto();
      MemorySegment attr = IbvQpAttr.TYPE.allocate(arena);
      assertThat(
              QueueVerbs.queryQp(
                  queuePair.address(),
                  attr,
                  Constants.IBV_QP_AV,
                  IbvQpInitAttr.TYPE.allocate(arena)))
          .isZero();
      return IbvQpAttr.AH_ATTR.of(attr);
    }
  }

  private static GidInfo gidOf(String line) {
    String[] parts = line.split("GID\\[ ?|]: |, ", -1);
    return new GidInfo(
        Integer.parseInt(parts[1]),
        InetAddress.ofLiteral(parts[2]).getHostAddress(),
        parts[3].toLowerCase(Locale.ROOT).replace(' ', '-'),
        parts[2].startsWith("fe80:") ? "link-local" : "global");
  }
}
