package dev.remora.internal.verbs;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.verbs.core.Calls;
import dev.remora.internal.verbs.core.DeviceList;
import dev.remora.internal.verbs.discovery.NicRanking;
import dev.remora.internal.verbs.discovery.Sysfs;
import dev.remora.internal.verbs.raw.Libibverbs;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.IntFunction;

/** The NICs that a node has opened. The caller owns their devices. */
public final class Nics {

  private static final String NO_DEVICE_FIX =
      "load the NIC's driver and ib_uverbs, install its provider (ibverbs-providers), and in a"
          + " container pass in /dev/infiniband";

  /** As many as the largest cloud machines have. Each adds five bytes to every handle. */
  static final int MOST_STRIPED = 32;

  private final NicRanking ranking;
  private final boolean stripes;
  private final Availability main;
  private final List<String> names;
  private final List<Device> others;
  private final List<String> leftOut;

  /** Cached, so that a selector keeps its NIC, and sysfs is read once for it. */
  private final Map<NicSelector, Integer> numbers = new ConcurrentHashMap<>();

  private Nics(
      NicRanking ranking,
      Availability main,
      Map<String, Device> opened,
      List<String> leftOut,
      boolean stripes) {
    this.stripes = stripes;
    this.ranking = ranking;
    this.main = main;
    this.leftOut = List.copyOf(leftOut);
    names = List.copyOf(opened.keySet());
    others = opened.values().stream().skip(1).toList();
  }

  /** {@code gpuBusId} gives a GPU's PCI address by its ordinal, or throws why there is none. */
  public static Nics open(VerbsSettings settings, IntFunction<String> gpuBusId) {
    return open(settings, settings.otherDevices(), gpuBusId);
  }

  static Nics open(VerbsSettings settings, List<String> others, IntFunction<String> gpuBusId) {
    var ranking = new NicRanking(Sysfs.HOST, settings.port(), gpuBusId);
    String problem = Libibverbs.problem();
    if (problem != null) {
      return none(ranking, problem);
    }
    try (var devices = new DeviceList()) {
      List<String> names = devices.entries().stream().map(DeviceList.Entry::name).toList();
      Function<String, Device> driver = name -> Drivers.open(devices.named(name), settings);
      return names.isEmpty()
          ? none(ranking, noDevice(""))
          : open(
              ranking,
              new NicOpener(ranking, names, driver),
              settings.device(),
              others,
              settings.stripe().orElseGet(Memlock::isUnlimited));
    } catch (TransportException e) {
      return none(ranking, noDevice(" (" + e.getMessage() + ")"));
    }
  }

  static Nics open(
      NicRanking ranking, NicOpener opener, String main, List<String> others, boolean stripes) {
    try {
      opener.openBest(main);
    } catch (TransportException unusable) {
      return none(ranking, unusable.getMessage());
    }
    var first = new Availability.Available(opener.opened().values().iterator().next());
    boolean auto = others.equals(VerbsSettings.AUTO_DEVICES);
    if (auto && stripes) {
      opener.openUsable(MOST_STRIPED);
    }
    List<String> leftOut = auto ? List.of() : opener.openOthers(others);
    leftOut.forEach(line -> Calls.LOG.log(Level.WARNING, line));
    return new Nics(ranking, first, opener.opened(), leftOut, stripes);
  }

  private static Nics none(NicRanking ranking, String reason) {
    return new Nics(ranking, new Availability.Missing(reason), Map.of(), List.of(), false);
  }

  private static String noDevice(String cause) {
    return "there is no RDMA device" + cause + "; if this machine has one, " + NO_DEVICE_FIX;
  }

  /** The NIC that serves every region. */
  public Availability main() {
    return main;
  }

  /** The names of the NICs that serve all host memory, by their numbers. Empty without striping. */
  public List<String> striped() {
    return stripes ? names.stream().limit(MOST_STRIPED).toList() : List.of();
  }

  /** The NICs beside the main one. Empty without that. */
  public List<Device> others() {
    return others;
  }

  /** The open devices' names, by their numbers. */
  public List<String> names() {
    return names;
  }

  /** A line about each of the other devices that could not be opened. */
  public List<String> leftOut() {
    return leftOut;
  }

  /** Closes all the devices. */
  public void closeAll() {
    if (main instanceof Availability.Available(Device device)) {
      device.close();
    }
    others.forEach(Device::close);
  }

  /**
   * The open NIC that a selector names: 0 for the main one, and from 1 the others. Any thread may
   * ask. Throws, with the choices, if it names none.
   */
  public int numberOf(String selector) {
    if (main instanceof Availability.Missing(String reason)) {
      throw new TransportException(
          Fault.INVALID, "no open NIC matches %s, as none is open: %s".formatted(selector, reason));
    }
    return numbers.computeIfAbsent(NicSelector.parse(selector), parsed -> find(parsed, selector));
  }

  /** Whether the open NIC with that number and a GPU are on different PCIe switches. */
  public boolean isFarFromGpu(int number, int ordinal) {
    return ranking.isFar(names.get(number), ordinal);
  }

  private int find(NicSelector selector, String text) {
    List<String> ranked = selector.rank(ranking, names);
    if (ranked.isEmpty()) {
      throw new TransportException(
          Fault.INVALID,
          "no open NIC matches %s; name one of %s, or add it to remora.verbs.other-devices"
              .formatted(text, ranking.describe(names)));
    }
    return names.indexOf(ranked.getFirst());
  }
}
