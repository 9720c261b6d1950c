package dev.remora.internal.peer;

import dev.remora.internal.transport.memory.NicPair;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Pairs this node's NICs with those of one peer, one pair for each rail. A rail has one NIC here,
 * and tries those of the peer until one answers, since on some fabrics a NIC reaches only its like.
 * It then keeps that pair.
 */
final class NicPairing {
  private final List<String> own;
  private final Map<Integer, NicPair> settled = new HashMap<>();

  /** Until the peer has said, it is taken to be like this node. */
  private List<String> theirs;

  /** {@code own} names the NICs to stripe over. Without any, there is just the main pair. */
  NicPairing(List<String> own) {
    this.own = own;
    theirs = own;
  }

  void setTheirs(List<String> names) {
    theirs = names;
  }

  int rails() {
    return own.isEmpty() || theirs.isEmpty() ? 1 : Math.max(own.size(), theirs.size());
  }

  /** Empty for nodes that have one rail. */
  String describe(NicPair pair) {
    return rails() == 1
        ? ""
        : "from " + nameOf(own, pair.initiator()) + " to " + nameOf(theirs, pair.target());
  }

  private static String nameOf(List<String> names, int nic) {
    return nic < names.size() && !names.get(nic).isEmpty() ? names.get(nic) : "NIC " + nic;
  }

  void settle(int rail, NicPair pair) {
    settled.put(rail, pair);
  }

  /** The pairs that a rail may take, the likeliest first. */
  List<NicPair> candidates(int rail) {
    if (settled.containsKey(rail) || rails() == 1) {
      return List.of(settled.getOrDefault(rail, NicPair.MAIN));
    }
    int likeliest = likeliestTargets()[rail];
    return IntStream.range(0, theirs.size())
        .mapToObj(it -> new NicPair(rail % own.size(), (likeliest + it) % theirs.size()))
        .filter(it -> !settled.containsValue(it))
        .toList();
  }

  /** For each rail: the NIC of the same name, or else one that no other rail has. */
  private int[] likeliestTargets() {
    int[] targets = new int[rails()];
    Arrays.fill(targets, -1);
    SequencedSet<Integer> free =
        IntStream.range(0, theirs.size())
            .boxed()
            .collect(Collectors.toCollection(LinkedHashSet::new));
    for (int rail = 0; rail < targets.length; rail++) {
      NicPair pair = settled.get(rail);
      if (pair != null) {
        targets[rail] = pair.target();
        free.remove(pair.target());
      }
    }
    for (int rail = 0; rail < own.size(); rail++) {
      if (targets[rail] < 0 && free.remove(theirs.indexOf(own.get(rail)))) {
        targets[rail] = theirs.indexOf(own.get(rail));
      }
    }
    for (int rail = 0; rail < targets.length; rail++) {
      if (targets[rail] < 0) {
        targets[rail] = free.isEmpty() ? rail % theirs.size() : free.removeFirst();
      }
    }
    return targets;
  }
}
