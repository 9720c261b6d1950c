package dev.remora.internal.verbs;

import static dev.remora.internal.verbs.raw.Constants.IBV_LINK_LAYER_ETHERNET;

import dev.remora.internal.verbs.core.GidSlot;
import dev.remora.internal.verbs.core.Mtu;
import dev.remora.internal.verbs.core.Speed;
import dev.remora.internal.verbs.raw.IbvPortAttr;
import dev.remora.internal.verbs.raw.PortConstants;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** A port at one moment, as the public {@code RdmaPort} explains it. */
public record PortInfo(
    int number,
    String state,
    String physicalState,
    int lid,
    int lmc,
    int smLid,
    int capabilityMask,
    String linkLayer,
    int mtuBytes,
    String speed,
    long bitsPerSecond,
    List<GidInfo> gids) {

  private static final List<String> STATES =
      List.of("NOP", "DOWN", "INIT", "ARMED", "ACTIVE", "ACTIVE_DEFER");

  private static final List<String> PHYSICAL_STATES =
      List.of(
          "UNKNOWN",
          "SLEEP",
          "POLLING",
          "DISABLED",
          "PORT_CONFIGURATION_TRAINING",
          "LINK_UP",
          "LINK_ERROR_RECOVERY",
          "PHY_TEST");

  static PortInfo of(int number, MemorySegment attr, Speed speed, List<GidSlot> table) {
    return new PortInfo(
        number,
        nameOf(IbvPortAttr.STATE.get(attr), STATES),
        nameOf(IbvPortAttr.PHYS_STATE.get(attr), PHYSICAL_STATES),
        IbvPortAttr.LID.get(attr),
        IbvPortAttr.LMC.get(attr),
        IbvPortAttr.SM_LID.get(attr),
        IbvPortAttr.PORT_CAP_FLAGS.get(attr),
        linkLayerOf(IbvPortAttr.LINK_LAYER.get(attr)),
        Mtu.bytes(IbvPortAttr.ACTIVE_MTU.get(attr)),
        speed.toString(),
        speed.megabits() * 1_000_000L,
        table.stream().map(GidInfo::of).toList());
  }

  private static String linkLayerOf(int code) {
    if (code == IBV_LINK_LAYER_ETHERNET) {
      return "Ethernet";
    }
    return code == PortConstants.IBV_LINK_LAYER_INFINIBAND ? "InfiniBand" : "Unspecified";
  }

  private static String nameOf(int code, List<String> names) {
    return code >= 0 && code < names.size() ? names.get(code) : "UNKNOWN";
  }
}
