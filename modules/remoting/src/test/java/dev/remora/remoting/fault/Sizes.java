package dev.remora.remoting.fault;

import dev.remora.remoting.Numbered;
import java.util.SplittableRandom;

/** The sizes of a stream's messages: a function of the seed, the stream and the number. */
record Sizes(long seed) {
  static final int LARGE = 256 << 10;
  static final int HUGE = 8 << 20;

  int of(long stream, long number) {
    var random = new SplittableRandom((seed * 31 + stream) * 1_000_000_007 + number);
    if (number % 50_000 == 700) {
      return HUGE + random.nextInt(1, 4 << 20);
    }
    if (random.nextInt(1000) == 0) {
      return LARGE + random.nextInt(1, 512 << 10);
    }
    // These take one frame or several, and still fit Artery.
    if (random.nextInt(200) == 0) {
      return random.nextInt(1 << 10, 2 << random.nextInt(10, 17));
    }
    return random.nextInt(Numbered.MIN_SIZE, 512);
  }
}
