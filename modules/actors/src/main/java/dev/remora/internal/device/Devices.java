package dev.remora.internal.device;

import dev.remora.internal.runtime.Clock;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Device;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.ToIntFunction;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.jspecify.annotations.Nullable;

/**
 * A node's devices.
 *
 * @param transports those that the settings allow, the fastest first
 * @param open the open devices, by transport, in the same order
 * @param missing why there is no device, by transport
 * @param otherNics the NICs beside the one in {@code open}, numbered from 1
 * @param stripedNics the names of the NICs that serve all host memory, by their numbers; empty if
 *     this node does not stripe
 * @param nicNumber finds a NIC by a selector, or throws
 * @param isFarFromGpu takes a NIC's number and a GPU's ordinal
 */
public record Devices(
    List<String> transports,
    Map<String, DeviceRef> open,
    Map<String, String> missing,
    List<DeviceRef> otherNics,
    List<String> stripedNics,
    ToIntFunction<String> nicNumber,
    BiPredicate<Integer, Integer> isFarFromGpu) {
  public static final String SHM = "shm";
  public static final String VERBS = "verbs";
  public static final String TCP = "tcp";

  /** Spawns an actor for each open device, as a child of {@code parent}. */
  public static Devices spawn(ActorContext<?> parent, Clock clock, OpenedDevices opened) {
    Map<String, DeviceRef> open = new LinkedHashMap<>();
    Map<String, String> missing = new LinkedHashMap<>();
    opened
        .main()
        .forEach(
            (transport, availability) -> {
              switch (availability) {
                case Availability.Available(Device device) ->
                    open.put(transport, new DeviceRef(parent, clock, device, transport));
                case Availability.Missing(String reason) -> missing.put(transport, reason);
              }
            });
    List<DeviceRef> others = new ArrayList<>();
    for (Device nic : opened.otherNics()) {
      others.add(new DeviceRef(parent, clock, nic, VERBS + "-" + (others.size() + 1)));
    }
    return new Devices(
        List.copyOf(opened.main().keySet()),
        open,
        missing,
        others,
        opened.stripedNics(),
        opened.nicNumber(),
        opened.isFarFromGpu());
  }

  /** The device of a transport, on verbs that NIC. The number may come from a peer, unchecked. */
  public @Nullable DeviceRef find(String transport, int nic) {
    if (nic == 0 || !transport.equals(VERBS)) {
      return open.get(transport);
    }
    return nic > 0 && nic <= otherNics.size() ? otherNics.get(nic - 1) : null;
  }

  /** The NICs that peers may stripe over, or else just the main one, whose name does not matter. */
  public List<String> offeredNics() {
    return !stripedNics.isEmpty() || !open.containsKey(VERBS) ? stripedNics : List.of("");
  }

  /** Why this node has no device for a transport. */
  public String whyNot(String transport) {
    return open.containsKey(transport)
        ? "this node has no such NIC"
        : missing.getOrDefault(transport, "remora.transport does not allow it");
  }
}
