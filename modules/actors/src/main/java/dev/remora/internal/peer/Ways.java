package dev.remora.internal.peer;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.device.Devices;
import dev.remora.internal.model.PathId;
import dev.remora.internal.transport.memory.NicPair;
import dev.remora.internal.transport.spi.Pending;
import dev.remora.internal.wire.Wire;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What is known of the ways to one peer, and the order in which each path tries them. It lives
 * inside a {@link Peer}.
 */
final class Ways {
  private final Devices devices;
  private final NicPairing nics;

  /** The way of each rail's last link. */
  private final Map<Integer, Way> last = new HashMap<>();

  /** The transports that are worth trying again while a slower one works. */
  private final Set<String> promising = new HashSet<>();

  private int tcpRails = 1;
  private int theirNics;

  Ways(Devices devices) {
    this.devices = devices;
    nics = new NicPairing(devices.stripedNics());
  }

  int rails() {
    return Math.max(tcpRails, nics.rails());
  }

  /**
   * Whether an operator has set that rail up. A pair of NICs is a rail only once it has connected.
   */
  boolean isExpected(int rail) {
    return rail == 0 || rail < tcpRails;
  }

  String describe(NicPair pair) {
    return nics.describe(pair);
  }

  int rankOf(Way way) {
    return devices.transports().indexOf(way.transport());
  }

  boolean isPromising(Way way) {
    return promising.contains(way.transport());
  }

  /** Whether another NIC of the peer could overtake a write that takes this way. */
  boolean needsReadBack(Way way) {
    return way.isVerbs() && (way.nics().target() != 0 || theirNics > 1);
  }

  void onAccepted(Wire.Accepted accepted) {
    theirNics = accepted.nics().size();
    nics.setTheirs(accepted.nics().stream().limit(Long.SIZE).toList());
    if (theirNics > 0 && devices.open().containsKey(Devices.VERBS)) {
      promising.add(Devices.VERBS);
    }
  }

  /** A try has ended, well or not. */
  void onRoute(Way way, Pending.Route route) {
    if (way.transport().equals(Devices.TCP)) {
      tcpRails = Math.max(tcpRails, route.rails());
    }
  }

  void onConnected(PathId path, Way way) {
    promising.add(way.transport());
    if (way.isVerbs() && way.rail() != Way.NO_RAIL) {
      nics.settle(way.rail(), way.nics());
    }
    if (path.carriesRail()) {
      last.put(way.rail(), way);
    }
  }

  /**
   * Each transport once. The rail's other pairs of NICs come last, because each takes seconds to
   * fail.
   */
  List<Way> ofRail(int rail) {
    return Stream.concat(likelyOf(rail), verbsOf(rail).skip(1)).toList();
  }

  /** Before the rails are watched, the main path does not wait for a search. */
  List<Way> ofFirstContact() {
    return between(NicPair.MAIN, 0);
  }

  /** A control channel shares the fate of its rail's link. */
  List<Way> ofControl(int rail) {
    Way known = last.get(rail);
    return known != null
        ? List.of(known)
        : isExpected(rail) && devices.open().containsKey(Devices.TCP)
            ? List.of(Way.of(Devices.TCP, rail))
            : List.of();
  }

  /** A channel may take any rail. {@code up} are those that are up, the best first. */
  List<Way> ofChannel(IntStream up) {
    return Stream.of(
            up.mapToObj(rail -> requireNonNull(last.get(rail))),
            IntStream.range(0, rails()).boxed().flatMap(this::likelyOf),
            IntStream.range(0, rails()).boxed().flatMap(this::verbsOf))
        .flatMap(it -> it)
        .distinct()
        .toList();
  }

  /** For a path beside the rails, which has its own NICs. */
  List<Way> ofOther(PathId path) {
    List<Way> all = between(new NicPair(path.initiatorNic(), path.targetNic()), Way.NO_RAIL);
    return path.equals(PathId.OWN_NIC) ? List.of(Way.of(Devices.VERBS, Way.NO_RAIL)) : all;
  }

  private List<Way> between(NicPair pair, int rail) {
    return devices.transports().stream()
        .map(it -> it.equals(Devices.VERBS) ? new Way(it, rail, pair) : Way.of(it, 0))
        .toList();
  }

  private Stream<Way> likelyOf(int rail) {
    return devices.transports().stream()
        .flatMap(
            it ->
                it.equals(Devices.VERBS)
                    ? verbsOf(rail).limit(1)
                    : rail < (it.equals(Devices.TCP) ? tcpRails : 1)
                        ? Stream.of(Way.of(it, rail))
                        : Stream.empty());
  }

  private Stream<Way> verbsOf(int rail) {
    return rail < nics.rails() && devices.transports().contains(Devices.VERBS)
        ? nics.candidates(rail).stream().map(it -> new Way(Devices.VERBS, rail, it))
        : Stream.empty();
  }
}
