package dev.remora.internal.verbs;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An inlet's passive ends, by the number of their queue pair. A look-up allocates nothing. */
final class InletEnds {
  private final List<InletEnd> sorted = new ArrayList<>();
  private int[] numbers = {};

  void add(InletEnd end) {
    sorted.add(end);
    index();
  }

  void remove(InletEnd end) {
    sorted.remove(end);
    index();
  }

  @Nullable InletEnd find(int number) {
    int at = Arrays.binarySearch(numbers, number);
    return at < 0 ? null : sorted.get(at);
  }

  int size() {
    return numbers.length;
  }

  List<InletEnd> all() {
    return List.copyOf(sorted);
  }

  private void index() {
    sorted.sort(Comparator.comparingInt(end -> end.queuePair().number()));
    numbers = sorted.stream().mapToInt(end -> end.queuePair().number()).toArray();
  }
}
