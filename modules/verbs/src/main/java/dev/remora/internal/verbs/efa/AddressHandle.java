package dev.remora.internal.verbs.efa;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.verbs.core.Calls;
import dev.remora.internal.verbs.core.Gid;
import dev.remora.internal.verbs.core.ProtectionDomain;
import dev.remora.internal.verbs.core.Resource;
import dev.remora.internal.verbs.raw.DatagramVerbs;
import dev.remora.internal.verbs.raw.IbvAhAttr;
import dev.remora.internal.verbs.raw.IbvGlobalRoute;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * An address handle for a peer's EFA. The device needs it to send to that peer, and to serve the
 * peer's requests.
 */
final class AddressHandle extends Resource {
  private final long address;

  AddressHandle(ProtectionDomain domain, int port, Gid peer) {
    long made;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment attr = IbvAhAttr.TYPE.allocate(arena);
      IbvAhAttr.PORT_NUM.set(attr, port);
      IbvAhAttr.IS_GLOBAL.set(attr, 1);
      IbvGlobalRoute.DGID
          .of(IbvAhAttr.GRH.of(attr))
          .copyFrom(MemorySegment.ofArray(peer.toBytes()));
      made =
          Calls.create(
              "ibv_create_ah(dgid " + peer + ")",
              errno -> DatagramVerbs.createAh(errno, domain.address(), attr));
    } catch (TransportException e) {
      throw new TransportException(Fault.UNREACHABLE, e.getMessage() + "; " + SrdEnd.PATH_FIX, e);
    }
    super(domain);
    address = made;
  }

  long address() {
    return address;
  }

  @Override
  protected void destroy() {
    Calls.warnIfFailed("ibv_destroy_ah", DatagramVerbs.destroyAh(address));
  }
}
