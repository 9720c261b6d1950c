package dev.remora.internal.tcp.connect;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.tcp.io.Reactor;
import dev.remora.internal.tcp.io.Sockets;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A device's listeners: the main one, and one with a thread of its own for each further address.
 * They share the threads that serve repeated links.
 */
public final class Listeners implements AutoCloseable {
  private final Listener main;
  private final Map<InetAddress, Listener> others = new LinkedHashMap<>();
  private final List<Reactor> reactors = new ArrayList<>();
  private final RepeatReactors repeats;

  /**
   * Binds. The main reactor has not started yet. A further address that fails is logged and left
   * out.
   */
  public Listeners(Reactor reactor, TcpSettings settings, String host, List<String> otherHosts)
      throws IOException {
    main = new Listener(reactor, settings, host);
    repeats = new RepeatReactors(settings.spin());
    for (String other : otherHosts) {
      try {
        add(settings, InetAddress.getAllByName(other)[0]);
      } catch (IOException e) {
        Sockets.LOG.log(
            System.Logger.Level.WARNING,
            () ->
                "Leaving out %s (%s). Each of remora.tcp.other-hosts must be an address of this machine."
                    .formatted(Sockets.show(other, settings.port()), Sockets.describe(e)));
      }
    }
  }

  public int port() {
    return main.port();
  }

  public List<InetAddress> otherAddresses() {
    return List.copyOf(others.keySet());
  }

  /** The further addresses, with their ports. */
  public List<String> describeOthers() {
    return others.entrySet().stream()
        .map(it -> Sockets.show(it.getKey().getHostAddress(), it.getValue().port()))
        .toList();
  }

  public Door doorFor(RailOffer offer) {
    List<AddressPairs.Pair> pairs = AddressPairs.of(offer.addresses(), otherAddresses());
    var layout = RailLayout.of(pairs.size(), offer.connections());
    if (offer.rail() >= layout.rails()) {
      throw new TransportException(Fault.INVALID, "the two nodes have no path " + offer.rail());
    }
    AddressPairs.Pair pair = pairs.get(layout.pairOf(offer.rail()));
    int source = pair.initiator() == null ? 0 : offer.addresses().indexOf(pair.initiator()) + 1;
    Listener listener = pair.target() == null ? main : requireNonNull(others.get(pair.target()));
    return new Door(
        listener,
        pair.target(),
        new RailAnswer(layout.rails(), source),
        layout.isRepeat(offer.rail())
            ? () -> repeats.get(layout.repeatOf(offer.rail()))
            : listener::reactor);
  }

  /** The main reactor's owner closes that one. */
  @Override
  public void close() {
    reactors.forEach(Reactor::close);
    repeats.close();
  }

  private void add(TcpSettings settings, InetAddress address) throws IOException {
    if (others.containsKey(address) || address.equals(main.address())) {
      throw new UnknownHostException("the node listens there already");
    }
    if (!address.isLoopbackAddress() && NetworkInterface.getByInetAddress(address) == null) {
      throw new UnknownHostException("no interface has it");
    }
    if (main.address().isAnyLocalAddress()) {
      // It has the port on every address.
      others.put(address, main);
      return;
    }
    var reactor = new Reactor(settings.spin());
    reactors.add(reactor);
    try {
      others.put(address, new Listener(reactor, settings, address.getHostAddress()));
    } finally {
      reactor.start();
    }
  }
}
