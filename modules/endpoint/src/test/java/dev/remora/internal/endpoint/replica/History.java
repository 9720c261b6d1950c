package dev.remora.internal.endpoint.replica;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The operations on one name, and a search for an order of them that explains every answer. */
public final class History {
  /** The value of a name that has none. */
  public static final long NONE = 0;

  /** The end of a write that may take effect at any later time, or never. */
  public static final long OPEN = Long.MAX_VALUE;

  /**
   * One operation.
   *
   * @param saw the value that it found, or null if it does not tell
   * @param wrote the value that it leaves, or null if it is a read
   */
  public record Operation(long start, long end, Long saw, Long wrote) {}

  private record State(BitSet placed, long value) {}

  private final List<Operation> operations = new ArrayList<>();

  public synchronized void add(Operation operation) {
    operations.add(operation);
  }

  public synchronized int size() {
    return operations.size();
  }

  public synchronized boolean isLinearizable() {
    Set<Long> seen = operations.stream().map(Operation::saw).collect(Collectors.toSet());
    // An open put that nobody has seen might as well never have happened.
    List<Operation> all =
        operations.stream()
            .filter(it -> it.end != OPEN || it.wrote == NONE || seen.contains(it.wrote))
            .sorted(Comparator.comparingLong(Operation::start))
            .toList();
    Map<Long, List<Integer>> readers =
        IntStream.range(0, all.size())
            .boxed()
            .filter(it -> all.get(it).saw != null && all.get(it).saw != NONE)
            .collect(Collectors.groupingBy(it -> all.get(it).saw));
    Set<State> visited = new HashSet<>();
    Deque<State> stack = new ArrayDeque<>(List.of(new State(new BitSet(), NONE)));
    while (!stack.isEmpty()) {
      State state = stack.pop();
      long firstEnd = OPEN;
      List<Integer> next = new ArrayList<>();
      for (int i = state.placed.nextClearBit(0);
          i < all.size() && all.get(i).start <= firstEnd;
          i = state.placed.nextClearBit(i + 1)) {
        firstEnd = Math.min(firstEnd, all.get(i).end);
        next.add(i);
      }
      if (firstEnd == OPEN) {
        return true;
      }
      // Open removals are all alike, so only the oldest is tried, and last.
      next.sort(Comparator.comparing(it -> all.get(it).end != OPEN));
      boolean triedRemoval = false;
      for (int i : next) {
        Operation it = all.get(i);
        boolean openRemoval = it.end == OPEN && it.wrote == NONE;
        // No value is written twice, so all that have seen it come before the next write.
        boolean isEarly =
            it.wrote != null
                && readers.getOrDefault(state.value, List.of()).stream()
                    .anyMatch(reader -> reader != i && !state.placed.get(reader));
        if (!isEarly
            && it.start <= firstEnd
            && (it.saw == null || it.saw == state.value)
            && !(openRemoval && (triedRemoval || state.value == NONE))) {
          triedRemoval |= openRemoval;
          var after =
              new State((BitSet) state.placed.clone(), it.wrote == null ? state.value : it.wrote);
          after.placed.set(i);
          if (visited.add(after)) {
            stack.push(after);
          }
        }
      }
    }
    return false;
  }

  @Override
  public synchronized String toString() {
    return operations.stream()
        .sorted(Comparator.comparingLong(Operation::start))
        .map(Object::toString)
        .collect(Collectors.joining("\n"));
  }
}
