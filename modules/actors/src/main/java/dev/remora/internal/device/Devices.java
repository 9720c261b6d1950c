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

/**
 * A node's devices.
 *
 * @param transports those that the settings allow, the fastest first
 * @param open the open devices, by transport, in the same order
 * @param missing why there is no device, by transport
 * @param otherNics the NICs beside the one in {@code open}, numbered from 1
 * @param nicNumber finds a NIC by a selector, or throws
 * @param isFarFromGpu takes a NIC's number and a GPU's ordinal
 */
public record Devices(
    List<String> transports,
    Map<String, DeviceRef> open,
    Map<String, String> missing,
    List<DeviceRef> otherNics,
    ToIntFunction<String> nicNumber,
    BiPredicate<Integer, Integer> isFarFromGpu) {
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
        opened.nicNumber(),
        opened.isFarFromGpu());
  }

  /** These devices, restricted to one transport. */
  public Devices only(String transport) {
    return new Devices(List.of(transport), open, missing, otherNics, nicNumber, isFarFromGpu);
  }

  /** These devices, with that NIC as the main one. The number may come from a peer, unchecked. */
  public Devices withNic(int number) {
    if (number == 0) {
      return this;
    }
    Map<String, DeviceRef> swapped = new LinkedHashMap<>(open);
    Map<String, String> lacking = new LinkedHashMap<>(missing);
    if (number <= otherNics.size()) {
      swapped.put(VERBS, otherNics.get(number - 1));
    } else {
      swapped.remove(VERBS);
      lacking.put(VERBS, "this node has no NIC " + number);
    }
    return new Devices(transports, swapped, lacking, otherNics, nicNumber, isFarFromGpu);
  }

  /** Why this node has no device for a transport. */
  public String whyNot(String transport) {
    return missing.getOrDefault(transport, "remora.transport does not allow it");
  }
}
