package dev.remora.internal.memory;

import dev.remora.internal.device.Devices;
import dev.remora.internal.transport.base.TransportException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chooses the NIC for a GPU region, or decides to stage it. Runs inside the {@link Regions} actor.
 */
final class GpuPlacement {
  private static final Logger LOG = LoggerFactory.getLogger(GpuPlacement.class);

  private final Devices devices;
  private final Optional<Boolean> gpuDirect;
  private final Set<Integer> warnedGpus = new HashSet<>();

  /** If {@code gpuDirect} is empty, the PCIe distance between GPU and NIC decides. */
  GpuPlacement(Devices devices, Optional<Boolean> gpuDirect) {
    this.devices = devices;
    this.gpuDirect = gpuDirect;
  }

  /** {@code nicChosen}: the user has named the region's NIC. */
  void place(RegionState region, int ordinal, boolean nicChosen) {
    if (!nicChosen) {
      region.nic = nearestNic(ordinal);
    }
    region.staged = !gpuDirect.orElseGet(() -> isNear(region.nic, ordinal));
    if (region.staged) {
      region.nic = 0;
    }
  }

  private boolean isNear(int nic, int ordinal) {
    boolean far = devices.isFarFromGpu().test(nic, ordinal);
    if (far && warnedGpus.add(ordinal)) {
      LOG.warn(
          "The memory of GPU {} is staged through host memory, because its NIC is on another PCIe"
              + " switch. Open a nearer one with remora.verbs.other-devices, or set"
              + " remora.verbs.gpudirect = on",
          ordinal);
    }
    return !far;
  }

  private int nearestNic(int ordinal) {
    try {
      return devices.otherNics().isEmpty() ? 0 : devices.nicNumber().applyAsInt("gpu:" + ordinal);
    } catch (TransportException noTopology) {
      return 0;
    }
  }
}
