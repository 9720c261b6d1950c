package dev.remora.it.fault;

import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Predicate;

/** Choices among several. */
final class Dice {
  private Dice() {}

  static <T> T pick(SplittableRandom random, List<T> all) {
    return all.get(random.nextInt(all.size()));
  }

  static <T> Optional<T> pick(SplittableRandom random, List<T> all, Predicate<T> fits) {
    List<T> some = all.stream().filter(fits).toList();
    return some.isEmpty() ? Optional.empty() : Optional.of(pick(random, some));
  }
}
