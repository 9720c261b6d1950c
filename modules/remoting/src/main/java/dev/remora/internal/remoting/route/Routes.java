package dev.remora.internal.remoting.route;

import dev.remora.internal.remoting.pekko.Contact;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.pekko.actor.Address;
import org.jspecify.annotations.Nullable;

/** A node's routes, by address. Thread-safe. */
public final class Routes {
  private final RouteServices services;
  private final Consumer<Route> start;
  private final Map<Address, Route> byAddress = new ConcurrentHashMap<>();
  private volatile boolean closed;

  /** {@code start} has an actor started for a new route. */
  Routes(RouteServices services, Consumer<Route> start) {
    this.services = services;
    this.start = start;
  }

  /** The route to an address, made if there is none. Null if messages must go over Artery. */
  public @Nullable Route to(Address address) {
    Route known = find(address);
    return known != null || closed ? known : add(address);
  }

  public @Nullable Route find(Address address) {
    Route known = byAddress.get(address);
    return known != null && known.isAlive() ? known : null;
  }

  /** Makes no more routes. Returns those that there are. */
  synchronized List<Route> close() {
    closed = true;
    return List.copyOf(byAddress.values());
  }

  void remove(Route route) {
    byAddress.remove(route.contact.address(), route);
  }

  private synchronized @Nullable Route add(Address address) {
    Route known = find(address);
    Contact contact = known != null || closed ? null : services.artery().contact(address);
    if (contact == null) {
      return known;
    }
    var route = new Route(services, contact);
    byAddress.put(address, route);
    start.accept(route);
    return route;
  }
}
