package dev.remora.internal.benchmarks.links;

import dev.remora.internal.benchmarks.pair.Command;

/** Limits the rate of network devices with {@code tc tbf}. */
public final class Shaping {
  private Shaping() {}

  /** Limits what that device sends, in Mbit/s. */
  public static void limit(String namespace, String device, int megabits) {
    Command.run(
        "tc -n %s qdisc replace dev %s root tbf rate %dmbit burst 512k latency 10ms"
            .formatted(namespace, device, megabits));
  }

  /** The bytes a second that TCP can carry: a frame of 1514 bytes has 1448 of them. */
  public static double payloadRate(int megabits) {
    return megabits * 1e6 / Byte.SIZE * 1448 / 1514;
  }
}
