package dev.remora.internal.verbs;

import dev.remora.internal.transport.os.Libc;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Says whether the kernel limits this process's registrations, each of which it counts apart. */
final class Memlock {
  private static final int CAP_IPC_LOCK = 14;

  private Memlock() {}

  static boolean isUnlimited() {
    try {
      return Libc.lockedMemoryLimit() < 0
          || overridesLimit(
              Files.readString(Path.of("/proc/self/status"), StandardCharsets.ISO_8859_1),
              Files.readString(Path.of("/proc/self/uid_map")));
    } catch (IOException noProc) {
      return false;
    }
  }

  /** The capability counts only in the first user namespace, which maps all users to themselves. */
  static boolean overridesLimit(String status, String uidMap) {
    return uidMap.strip().matches("0 +0 +4294967295")
        && status
            .lines()
            .filter(line -> line.startsWith("CapEff:"))
            .anyMatch(
                line ->
                    new BigInteger(line.substring("CapEff:".length()).strip(), 16)
                        .testBit(CAP_IPC_LOCK));
  }
}
