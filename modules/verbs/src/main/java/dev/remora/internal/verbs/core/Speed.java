package dev.remora.internal.verbs.core;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A link's width, and the generation of its lanes. Ethernet ports report the nearest of these. */
public record Speed(int lanes, Generation generation) {

  public static final Speed UNKNOWN = new Speed(0, Generation.SDR);

  private static final List<Integer> LANES_BY_BIT = List.of(1, 4, 8, 12, 2);
  private static final Pattern RATE = Pattern.compile(".*\\((\\d{1,2})X(?: (\\w+))?\\)");

  /** In the order of their bits in {@code active_speed}. */
  enum Generation {
    SDR(2_500),
    DDR(5_000),
    QDR(10_000),
    FDR10(10_000),
    FDR(14_000),
    EDR(25_000),
    HDR(50_000),
    NDR(100_000),
    XDR(200_000);

    final int megabitsPerLane;

    Generation(int megabitsPerLane) {
      this.megabitsPerLane = megabitsPerLane;
    }
  }

  /** From a port's {@code active_width} and {@code active_speed}. */
  public static Speed ofBits(int width, int speed) {
    int widthBit = Integer.numberOfTrailingZeros(width);
    int speedBit = Integer.numberOfTrailingZeros(speed);
    Generation[] generations = Generation.values();
    return widthBit < LANES_BY_BIT.size() && speedBit < generations.length
        ? new Speed(LANES_BY_BIT.get(widthBit), generations[speedBit])
        : UNKNOWN;
  }

  /** From sysfs, as in {@code 400 Gb/sec (4X NDR)}. Older kernels do not name SDR. */
  public static Optional<Speed> ofRate(String rate) {
    Matcher parts = RATE.matcher(rate);
    if (!parts.matches()) {
      return Optional.empty();
    }
    String name = parts.group(2) == null ? "SDR" : parts.group(2);
    return Arrays.stream(Generation.values())
        .filter(generation -> generation.name().equals(name))
        .findFirst()
        .map(generation -> new Speed(Integer.parseInt(parts.group(1)), generation));
  }

  public int megabits() {
    return lanes * generation.megabitsPerLane;
  }

  @Override
  public String toString() {
    return lanes == 0 ? "unknown" : lanes + "X " + generation;
  }
}
