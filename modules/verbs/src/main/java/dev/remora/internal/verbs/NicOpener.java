package dev.remora.internal.verbs;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.verbs.core.Calls;
import dev.remora.internal.verbs.discovery.NicRanking;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Opens the devices that selectors name, each once. The caller owns them. */
final class NicOpener {

  private final NicRanking ranking;
  private final List<String> names;
  private final Function<String, Device> driver;
  private final Map<String, Device> opened = new LinkedHashMap<>();

  /** {@code driver} opens a device by its name, or throws why it cannot be used. */
  NicOpener(NicRanking ranking, List<String> names, Function<String, Device> driver) {
    this.ranking = ranking;
    this.names = names;
    this.driver = driver;
  }

  /** By name, in the order in which they were opened. */
  Map<String, Device> opened() {
    return opened;
  }

  /**
   * Opens the best usable device for a selector, unless it is open already. Throws if there is
   * none.
   */
  void openBest(String selector) {
    NicSelector parsed = NicSelector.parse(selector);
    List<String> problems = new ArrayList<>();
    for (String name : parsed.rank(ranking, names)) {
      try {
        opened.computeIfAbsent(name, driver);
        return;
      } catch (TransportException unusable) {
        problems.add(unusable.getMessage());
      }
    }
    throw new TransportException(
        Fault.UNREACHABLE,
        problems.isEmpty()
            ? "there is no RDMA device %s %s; name one of %s"
                .formatted(
                    parsed instanceof NicSelector.Named ? "named" : "at",
                    selector,
                    ranking.describe(names))
            : String.join("; ", problems));
  }

  /** Opens a device for each selector, and returns a log line for each that fails. */
  List<String> openOthers(List<String> selectors) {
    boolean all = selectors.equals(VerbsSettings.ALL_DEVICES);
    List<String> problems = new ArrayList<>();
    for (String selector : all ? names : selectors) {
      try {
        openBest(selector);
      } catch (TransportException unusable) {
        problems.add(
            "%s of remora.verbs.other-devices is left out: %s"
                .formatted(selector, unusable.getMessage()));
      }
    }
    return problems;
  }

  /** Opens the devices that can be used, the fastest first, until so many are open. */
  void openUsable(int most) {
    for (String name : ranking.fastest(names)) {
      try {
        if (opened.size() < most) {
          opened.computeIfAbsent(name, driver);
        }
      } catch (TransportException unusable) {
        Calls.LOG.log(
            System.Logger.Level.DEBUG, () -> name + " is left out: " + unusable.getMessage());
      }
    }
  }
}
