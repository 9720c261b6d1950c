package dev.remora.internal.verbs.core;

import dev.remora.internal.verbs.raw.IbvDeviceAttr;
import dev.remora.internal.verbs.raw.Libmlx5;

/** The providers whose behaviour Remora must know, as rdma-core's source shows it. */
public enum Provider {
  MLX5,
  MLX4,
  RXE,
  HNS,
  BNXT_RE,
  OTHER;

  private static final int MELLANOX_OUI = 0x02c9;
  private static final int MELLANOX = 0x15b3;
  private static final int SOFT_ROCE = 0xff_ffff;
  private static final int HUAWEI = 0x19e5;
  private static final int BROADCOM = 0x14e4;

  /** Goes by the vendor and not by the device's name, which udev may have changed. */
  static Provider of(DeviceList.Entry device, Context context) {
    int vendor = context.queryDevice(IbvDeviceAttr.VENDOR_ID::get);
    return switch (vendor) {
      case SOFT_ROCE -> RXE;
      case HUAWEI -> HNS;
      case BROADCOM -> BNXT_RE;
      default -> {
        if (Libmlx5.isPresent() && Libmlx5.isSupported(device.address())) {
          yield MLX5;
        }
        yield vendor == MELLANOX_OUI || vendor == MELLANOX ? MLX4 : OTHER;
      }
    };
  }

  /**
   * Whether an error completion is known to name the request that failed. bnxt_re and irdma name
   * the oldest that they have not retired. Signalling every request would not make that exact, as
   * one completion of a Broadcom NIC may stand for several signalled requests.
   */
  public boolean namesFailedRequest() {
    return this != BNXT_RE && this != OTHER;
  }

  /**
   * Whether nothing moves through a memory window once it has been unbound. Linux relies on that of
   * mlx5 for every registration. Soft-RoCE still finishes the packet that it is copying, and does
   * not check a window's range either.
   */
  public boolean unbindsWindowsAtOnce() {
    return this == MLX5;
  }
}
