package dev.remora.internal.verbs.core;

import static dev.remora.internal.verbs.raw.Constants.IBV_LINK_LAYER_ETHERNET;
import static dev.remora.internal.verbs.raw.Constants.IBV_PORT_ACTIVE;
import static dev.remora.internal.verbs.raw.Constants.IBV_QPF_GRH_REQUIRED;

import dev.remora.internal.transport.os.Libc;
import dev.remora.internal.verbs.raw.DeviceVerbs;
import dev.remora.internal.verbs.raw.IbvPortAttr;
import java.lang.foreign.MemorySegment;

/**
 * A port at one moment.
 *
 * @param needsRoutingHeader whether packets must carry GIDs, as a LID does not find this port
 * @param speed at most NDR; sysfs has the faster ones
 */
public record PortState(
    int state,
    int lid,
    boolean needsRoutingHeader,
    int mtuBytes,
    long maxMessageBytes,
    int gidSlots,
    Speed speed) {

  public static PortState of(MemorySegment attr) {
    return new PortState(
        IbvPortAttr.STATE.get(attr),
        IbvPortAttr.LID.get(attr),
        IbvPortAttr.LINK_LAYER.get(attr) == IBV_LINK_LAYER_ETHERNET
            || (IbvPortAttr.FLAGS.get(attr) & IBV_QPF_GRH_REQUIRED) != 0,
        Mtu.bytes(IbvPortAttr.ACTIVE_MTU.get(attr)),
        Integer.toUnsignedLong(IbvPortAttr.MAX_MSG_SZ.get(attr)),
        IbvPortAttr.GID_TBL_LEN.get(attr),
        Speed.ofBits(IbvPortAttr.ACTIVE_WIDTH.get(attr), IbvPortAttr.ACTIVE_SPEED.get(attr)));
  }

  boolean isActive() {
    return state == IBV_PORT_ACTIVE;
  }

  String stateText() {
    return Libc.string(DeviceVerbs.portStateText(state));
  }
}
