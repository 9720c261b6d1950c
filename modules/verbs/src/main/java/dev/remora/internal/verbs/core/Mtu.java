package dev.remora.internal.verbs.core;

import static dev.remora.internal.verbs.raw.Constants.IBV_MTU_256;
import static dev.remora.internal.verbs.raw.Constants.IBV_MTU_4096;

/** Converts between bytes and {@code enum ibv_mtu}, each step of which doubles the size. */
public final class Mtu {
  private static final int SMALLEST = 256;

  private Mtu() {}

  public static int bytes(int code) {
    return SMALLEST << (Math.clamp(code, IBV_MTU_256, IBV_MTU_4096) - IBV_MTU_256);
  }

  /** The code of the largest MTU within {@code bytes}, or else of the smallest. */
  public static int code(int bytes) {
    int code = IBV_MTU_4096;
    while (code > IBV_MTU_256 && bytes(code) > bytes) {
      code--;
    }
    return code;
  }
}
