package dev.remora.internal.verbs.discovery;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/**
 * Orders devices by speed and place. Of equals the fastest comes first, and then the first that was
 * listed. One that sysfs does not know is kept, as only opening it can tell.
 *
 * @param port the port that would be used, or 0 for any
 * @param gpuBusId gives a GPU's PCI address, or throws why there is none
 */
public record NicRanking(Sysfs sysfs, int port, IntFunction<String> gpuBusId) {

  private record Candidate(
      String name, boolean addressed, int megabits, int sharedBridges, boolean sameNode) {

    static final Comparator<Candidate> BEST_FIRST =
        Comparator.comparing((Candidate it) -> it.megabits >= 0)
            .thenComparing(Candidate::addressed)
            .thenComparingInt(Candidate::sharedBridges)
            .thenComparing(Candidate::sameNode)
            .thenComparingInt(Candidate::megabits)
            .reversed();
  }

  /** The devices, the fastest first. */
  public List<String> fastest(List<String> names) {
    return sorted(names, Optional.empty()).stream().map(Candidate::name).toList();
  }

  /** The devices on one NUMA node, the fastest first. */
  public List<String> onNumaNode(int node, List<String> names) {
    return fastest(
        names.stream().filter(name -> nodeOf(name).equals(OptionalInt.of(node))).toList());
  }

  /** The devices, the nearest to a GPU first. GPUs that are equally near to several take turns. */
  public List<String> nearest(int ordinal, List<String> names) {
    List<Candidate> ranked = sorted(names, sysfs.placeOfPci(gpuBusId.apply(ordinal)));
    long best =
        ranked.stream()
            .filter(it -> Candidate.BEST_FIRST.compare(it, ranked.getFirst()) == 0)
            .count();
    Collections.rotate(ranked.subList(0, (int) best), -ordinal);
    return ranked.stream().map(Candidate::name).toList();
  }

  /**
   * Whether traffic between a NIC and a GPU must pass the CPU's root complex, where it is slow or
   * fails. A virtual machine puts its devices right on a root bus, which says nothing.
   */
  public boolean isFar(String name, int ordinal) {
    Optional<Path> nic = sysfs.placeOfNic(name);
    Optional<Path> nicPort = nic.flatMap(NicRanking::rootPortOf);
    if (nicPort.isEmpty()) {
      return false;
    }
    Optional<Path> gpuPort =
        sysfs.placeOfPci(gpuBusId.apply(ordinal)).flatMap(NicRanking::rootPortOf);
    return gpuPort.isPresent() && !gpuPort.equals(nicPort);
  }

  private static Optional<Path> rootPortOf(Path device) {
    for (Path above = device.getParent(); above != null; above = above.getParent()) {
      Path bus = above.getParent();
      if (bus != null
          && String.valueOf(bus.getFileName()).matches("pci\\p{XDigit}+:\\p{XDigit}+")) {
        return Optional.of(above);
      }
    }
    return Optional.empty();
  }

  /** The devices with their NUMA nodes, for a message about a selector that allows none. */
  public String describe(List<String> names) {
    return names.stream()
        .map(
            name ->
                name + nodeOf(name).stream().mapToObj(" (numa:%d)"::formatted).findAny().orElse(""))
        .collect(Collectors.joining(", "));
  }

  private List<Candidate> sorted(List<String> names, Optional<Path> gpu) {
    return names.stream()
        .map(name -> candidate(name, gpu))
        .sorted(Candidate.BEST_FIRST)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private OptionalInt nodeOf(String name) {
    return sysfs.hasOneNumaNode() ? OptionalInt.of(0) : sysfs.numaNodeOfNic(name);
  }

  private Candidate candidate(String name, Optional<Path> gpu) {
    int megabits = sysfs.activeMegabits(name, port);
    boolean addressed = !sysfs.lacksAddress(name);
    Optional<Path> nic = sysfs.placeOfNic(name);
    if (gpu.isEmpty() || nic.isEmpty()) {
      return new Candidate(name, addressed, megabits, 0, false);
    }
    OptionalInt node = sysfs.numaNode(gpu.get());
    return new Candidate(
        name,
        addressed,
        megabits,
        sharedParents(nic.get(), gpu.get()),
        node.isPresent() && node.equals(sysfs.numaNode(nic.get())));
  }

  /** Traffic between two devices turns round at the lowest bridge that is above both. */
  private static int sharedParents(Path one, Path other) {
    int most = Math.min(one.getNameCount(), other.getNameCount());
    int shared = 0;
    while (shared < most && one.getName(shared).equals(other.getName(shared))) {
      shared++;
    }
    return shared;
  }
}
