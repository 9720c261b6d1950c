package dev.remora.internal.op;

import dev.remora.internal.peer.Route;
import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.memory.Pieces;

/** Moves a transfer off the main connection, if its memory has a better way. */
final class Rails {
  private Rails() {}

  /** {@code own}: whether both ends are on this node. */
  static Plan apply(Plan plan, boolean own) {
    Order order = plan.order();
    if (plan.channel() != Route.MAIN || !order.verb().isMove()) {
      return plan;
    }
    if (own) {
      return order.hasGpuMemory()
          ? new Plan(order, plan.peer(), Route.OWN_GPUS, plan.backwards())
          : plan;
    }
    int nic = nicOf(order.pieces());
    long channel = Route.between(nic, order.remote().home().nic());
    return channel == Route.MAIN
        ? plan
        : new Plan(
            Order.move(
                order.verb(),
                nic == 0 ? order.pieces() : viaTheirNic(order.pieces()),
                order.remote().viaItsNic()),
            plan.peer(),
            channel,
            false);
  }

  /** The main NIC serves every region, so it takes those that have no other in common. */
  private static int nicOf(Pieces pieces) {
    int nic = pieces.local(0).nic();
    return nic != 0
            && pieces instanceof Pieces.Scattered many
            && many.ranges().stream().anyMatch(it -> it.local().nic() != nic)
        ? 0
        : nic;
  }

  private static Pieces viaTheirNic(Pieces pieces) {
    return switch (pieces) {
      case Pieces.Range it -> viaItsNic(it);
      case Pieces.Scattered it ->
          new Pieces.Scattered(it.ranges().stream().map(Rails::viaItsNic).toList());
      case Pieces.Rows it ->
          new Pieces.Rows(
              it.local().viaItsNic(),
              it.localStart(),
              it.localOffsets(),
              it.remoteStart(),
              it.remoteOffsets(),
              it.rowBytes());
      default -> throw new IllegalArgumentException(pieces.toString());
    };
  }

  private static Pieces.Range viaItsNic(Pieces.Range it) {
    return new Pieces.Range(
        it.local().viaItsNic(), it.localOffset(), it.remoteOffset(), it.bytes());
  }
}
