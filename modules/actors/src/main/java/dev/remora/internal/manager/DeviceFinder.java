package dev.remora.internal.manager;

import com.typesafe.config.Config;
import dev.remora.internal.config.Settings;
import dev.remora.internal.cuda.Cuda;
import dev.remora.internal.device.Devices;
import dev.remora.internal.device.OpenedDevices;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.shm.ShmDevice;
import dev.remora.internal.tcp.TcpDevice;
import dev.remora.internal.tcp.connect.TcpSettings;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.verbs.Nics;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.remote.BoundAddressesExtension;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Opens the configured devices. TCP binds remoting's address, and uses TLS when remoting does. */
final class DeviceFinder {
  private static final Logger LOG = LoggerFactory.getLogger(DeviceFinder.class);

  private final ActorSystem<?> system;
  private final Node node;
  private @Nullable Nics nics;

  DeviceFinder(ActorSystem<?> system, Node node) {
    this.system = system;
    this.node = node;
  }

  OpenedDevices open(Interceptors interceptors) {
    Map<String, Availability> found = new LinkedHashMap<>();
    List<String> report = new ArrayList<>();
    for (String transport : node.settings().transports()) {
      Availability availability = interceptors.device(transport, () -> open(transport));
      found.put(transport, availability);
      report.add(
          switch (availability) {
            case Availability.Available(Device device) -> transport + ": " + device.description();
            case Availability.Missing(String reason) -> transport + " is unavailable: " + reason;
          });
    }
    Nics open = found.get(Devices.VERBS) instanceof Availability.Available ? nics : null;
    List<Device> others = open == null ? List.of() : open.others();
    others.forEach(nic -> report.add("also verbs: " + nic.description()));
    // The last is the one that is forced, or the one that every other falls back to.
    boolean lastWorks =
        found.get(node.settings().transports().getLast()) instanceof Availability.Available;
    LOG.atLevel(lastWorks ? Level.INFO : Level.ERROR)
        .log("Remora on {}. {}", node.id(), String.join("; ", report));
    return new OpenedDevices(
        found,
        others,
        open == null ? List.of() : open.names(),
        open == null ? List.of() : open.striped(),
        open == null ? _ -> 0 : open::numberOf,
        open == null ? (_, _) -> false : open::isFarFromGpu,
        found.get("shm") instanceof Availability.Available(Device shm) ? shm.host() : 0);
  }

  private Availability open(String transport) {
    return switch (transport) {
      case "shm" -> ShmDevice.open();
      case "verbs" -> openVerbs();
      case "tcp" -> openTcp();
      default -> throw new IllegalArgumentException(transport);
    };
  }

  private Availability openVerbs() {
    if ((usesArteryTls() || usesClassicTls()) && !node.settings().allowUnencryptedVerbs()) {
      return new Availability.Missing(
          "remoting uses TLS and verbs cannot; set remora.verbs.allow-unencrypted = on if the"
              + " fabric is trusted");
    }
    nics = Nics.open(node.settings().verbs(), ordinal -> Cuda.gpu(ordinal).busId());
    return nics.main();
  }

  private Availability openTcp() {
    if (usesClassicTls()) {
      return new Availability.Missing(
          "it cannot use the keys of classic remoting; set pekko.remote.artery.transport ="
              + " tls-tcp");
    }
    Settings.Tcp tcp = node.settings().tcp();
    Optional<String> canonical = node.id().address().getHost();
    return TcpDevice.open(
        new TcpSettings(
            canonical.isEmpty() ? null : tcp.host().orElseGet(this::remotingBindHost),
            tcp.port(),
            tcp.advertisedHost()
                .or(
                    () ->
                        tcp.host()
                            .filter(
                                host ->
                                    !isWildcard(host)
                                        && canonical.equals(Optional.of(remotingBindHost()))))
                .or(() -> canonical)
                .orElse(""),
            tcp.advertisedPort(),
            tcp.handshakeTimeout(),
            tcp.maxUnproven(),
            tcp.windowBytes(),
            node.settings().spin(),
            usesArteryTls() ? RemotingTls.of(system) : null),
        tcp.otherHosts(),
        tcp.connectionsPerLink(),
        node.grants());
  }

  private static boolean isWildcard(String host) {
    return host.matches("[\\[\\]0.:]+");
  }

  private String remotingBindHost() {
    if (node.id().address().hasLocalScope()) {
      return "";
    }
    var bound = BoundAddressesExtension.get(system).boundAddresses();
    return bound.values().head().head().getHost().orElseThrow();
  }

  private boolean usesArteryTls() {
    Config config = system.settings().config();
    return node.id().address().hasGlobalScope()
        && config.getBoolean("pekko.remote.artery.enabled")
        && config.getString("pekko.remote.artery.transport").equalsIgnoreCase("tls-tcp");
  }

  private boolean usesClassicTls() {
    return node.id().address().protocol().contains(".ssl");
  }
}
