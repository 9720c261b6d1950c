package dev.remora.internal.tcp.connect;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Pairs the further addresses of two nodes, one pair for each rail. Addresses with the longest
 * common prefix go together, since those are most likely on one network.
 */
public final class AddressPairs {
  /** Null stands for a node's main address. */
  public record Pair(@Nullable InetAddress initiator, @Nullable InetAddress target) {}

  private AddressPairs() {}

  /** The first pair is that of the main addresses. Each further address is in at least one pair. */
  public static List<Pair> of(List<InetAddress> initiator, List<InetAddress> target) {
    List<Pair> nearestFirst =
        initiator.stream()
            .flatMap(from -> target.stream().map(to -> new Pair(from, to)))
            .filter(it -> commonBits(it) >= 0)
            .sorted(Comparator.comparingInt(AddressPairs::commonBits).reversed())
            .toList();
    List<Pair> pairs = new ArrayList<>(List.of(new Pair(null, null)));
    Set<InetAddress> usedFrom = new HashSet<>();
    Set<InetAddress> usedTo = new HashSet<>();
    // An address is used twice only after all that could be have been paired.
    for (int mostUsed = 0; mostUsed < 2; mostUsed++) {
      for (Pair pair : nearestFirst) {
        int used =
            (usedFrom.contains(pair.initiator) ? 1 : 0) + (usedTo.contains(pair.target) ? 1 : 0);
        if (used <= mostUsed) {
          pairs.add(pair);
          usedFrom.add(requireNonNull(pair.initiator));
          usedTo.add(requireNonNull(pair.target));
        }
      }
    }
    if (target.isEmpty()) {
      initiator.forEach(from -> pairs.add(new Pair(from, null)));
    } else if (initiator.isEmpty()) {
      target.forEach(to -> pairs.add(new Pair(null, to)));
    }
    return pairs;
  }

  /** Negative for addresses of different families. */
  private static int commonBits(Pair pair) {
    byte[] one = requireNonNull(pair.initiator).getAddress();
    byte[] other = requireNonNull(pair.target).getAddress();
    if (one.length != other.length) {
      return -1;
    }
    int at = Arrays.mismatch(one, other);
    return at < 0
        ? one.length * Byte.SIZE
        : at * Byte.SIZE + Integer.numberOfLeadingZeros(((one[at] ^ other[at]) & 0xFF) << 24);
  }
}
