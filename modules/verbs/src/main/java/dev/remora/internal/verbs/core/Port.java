package dev.remora.internal.verbs.core;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The port in use. It is queried again for each connection, as addresses and MTUs change. Any
 * thread may ask.
 */
public final class Port {
  /** The port's state and address at one moment. */
  public record Address(int port, PortState state, GidSlot slot) {
    /** On InfiniBand, a chosen GID and a traffic class count only with a routing header. */
    public boolean isRouted(NicSettings settings) {
      return state.needsRoutingHeader()
          || settings.gidIndex() >= 0
          || slot.index() > 0
          || settings.trafficClass() != 0;
    }

    String describe() {
      String lid = slot.gid().kind() == Gid.Kind.INFINIBAND ? ", LID " + state.lid() : "";
      return "port %d%s, GID %d = %s, MTU %d"
          .formatted(port, lid, slot.index(), slot.gid(), state.mtuBytes());
    }
  }

  private final Context context;
  private final int number;
  private final int fixedGidIndex;
  private final GidChooser filter;
  private volatile @Nullable GidSlot chosen;

  public Port(Context context, int number, NicSettings settings) {
    this.context = context;
    this.number = number;
    fixedGidIndex = settings.gidIndex();
    filter = settings.gidFilter();
  }

  public int number() {
    return number;
  }

  /** Throws, with the reason, if the port cannot be used now. */
  public Address address() {
    PortState state = context.port(number);
    if (!state.isActive()) {
      throw unusable(
          "is "
              + state.stateText()
              + ", not active; check its link and, on InfiniBand, the subnet manager");
    }
    GidSlot slot = chosen;
    if (slot == null
        || slot.gid().isProvisional()
        || !slot.gid().equals(context.gid(number, slot.index()))) {
      slot = fixedGidIndex < 0 ? bestGid(state) : fixedGid(state);
      chosen = slot;
    }
    return new Address(number, state, slot);
  }

  private GidSlot bestGid(PortState state) {
    return filter
        .best(state.gidSlots(), index -> context.gid(number, index))
        .orElseThrow(() -> noGid(state, "with " + filter, "change that below remora.verbs"));
  }

  private GidSlot fixedGid(PortState state) {
    boolean inTable = fixedGidIndex < Math.min(state.gidSlots(), GidSlot.USABLE_SLOTS);
    Gid gid = inTable ? context.gid(number, fixedGidIndex) : null;
    if (gid == null) {
      throw noGid(
          state,
          "at index " + fixedGidIndex,
          "name one of these, or set remora.verbs.gid-index = auto");
    }
    return new GidSlot(fixedGidIndex, gid);
  }

  private TransportException noGid(PortState state, String wanted, String fix) {
    List<GidSlot> table = GidSlot.all(state.gidSlots(), index -> context.gid(number, index));
    return unusable(
        table.isEmpty()
            ? "has no GID; give its network interface an IP address, in this network namespace"
            : "has no GID %s, only %s; %s".formatted(wanted, table, fix));
  }

  private TransportException unusable(String why) {
    return new TransportException(
        Fault.UNREACHABLE, "port %d of %s %s".formatted(number, context.name(), why));
  }
}
