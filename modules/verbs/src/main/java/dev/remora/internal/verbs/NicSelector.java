package dev.remora.internal.verbs;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.verbs.discovery.NicRanking;
import java.util.List;
import java.util.Locale;

/** Names a NIC, or the place where one should be. */
public sealed interface NicSelector {

  /** What a selector may be, for messages. */
  String FORMS = "a device's name, numa:N or gpu:N";

  /** Any NIC. */
  record Fastest() implements NicSelector {}

  /** The device of this name. */
  record Named(String name) implements NicSelector {}

  /** The NICs on one NUMA node. */
  record Numa(int node) implements NicSelector {}

  /** Any NIC, the nearest to one GPU first. */
  record NearGpu(int ordinal) implements NicSelector {}

  /** Those of {@code names} that this selector allows, the best first. */
  default List<String> rank(NicRanking ranking, List<String> names) {
    return switch (this) {
      case Fastest _ -> ranking.fastest(names);
      case Named(String wanted) -> names.stream().filter(wanted::equals).toList();
      case Numa(int node) -> ranking.onNumaNode(node, names);
      case NearGpu(int ordinal) -> ranking.nearest(ordinal, names);
    };
  }

  /** Empty text is {@code auto}. Throws if a prefix is not followed by a number. */
  static NicSelector parse(String text) {
    String selector = text.strip();
    if (selector.isEmpty() || selector.equalsIgnoreCase("auto")) {
      return new Fastest();
    }
    String[] parts = selector.split(":", 2);
    String prefix = parts.length == 2 ? parts[0].strip().toLowerCase(Locale.ROOT) : "";
    if (!prefix.equals("numa") && !prefix.equals("gpu")) {
      return new Named(selector);
    }
    if (!parts[1].strip().matches("[0-9]{1,9}")) {
      throw new TransportException(
          Fault.INVALID, "\"%s\" selects no NIC; give %s".formatted(text, FORMS));
    }
    int number = Integer.parseInt(parts[1].strip());
    return prefix.equals("numa") ? new Numa(number) : new NearGpu(number);
  }
}
