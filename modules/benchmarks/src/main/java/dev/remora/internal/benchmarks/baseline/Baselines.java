package dev.remora.internal.benchmarks.baseline;

import dev.remora.internal.benchmarks.Case;
import dev.remora.internal.benchmarks.pair.Echo;
import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.Operation;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Says what each case stands beside. */
public final class Baselines {
  public static final String BARE_ACTOR = "bare actor";

  /** Up to here the cost of an operation is that of its messages, and not of its bytes. */
  static final long SMALL_BYTES = 4096;

  private Baselines() {}

  /** Each may throw a {@link RunFailure}, if this machine cannot run it. */
  public static List<Supplier<Baseline>> of(NodePair nodes, Case what, Duration roundTime) {
    if (what.conditions().idlePeers() > 0) {
      return List.of(() -> Alone.onAPairOfItsOwn(nodes.transport(), what, roundTime));
    }
    if (what.conditions().besideBytes() > 0) {
      return List.of(() -> Alone.on(nodes, what));
    }
    if (nodes.secondPid().isEmpty() && !nodes.transport().equals("shm")) {
      // The others run on this host, and would not take the path to that node.
      return fitsArtery(what) ? List.of(() -> Echoes.artery(nodes, what)) : List.of();
    }
    return switch (what.operation()) {
      case STREAM -> List.of(() -> Remoting.streamRefs(nodes, (int) what.size()));
      case REPLY -> List.of(() -> Remoting.replies(nodes, (int) what.size()));
      case ROUND_TRIP, ONE_WAY, BUSY, IDLE ->
          throw new IllegalArgumentException(what + " has nodes of its own");
      case ROWS -> List.of(() -> new RowCopy(what.size()));
      case FIRST_PUT -> List.of(() -> new FreshCopy(what.size()));
      case PUT, GET ->
          nodes.transport().equals("verbs")
              ? List.of(() -> Perftest.of(what, nodes.system().settings().config()))
              : ofMoves(nodes, what);
    };
  }

  private static List<Supplier<Baseline>> ofMoves(NodePair nodes, Case what) {
    boolean shm = nodes.transport().equals("shm");
    int threads = Math.max(1, what.conditions().threads());
    boolean small = what.size() <= SMALL_BYTES;
    List<Supplier<Baseline>> all = new ArrayList<>();
    if (!small) {
      all.add(() -> shm ? new SegmentCopy(what.size(), threads) : new SocketCopy(what.size()));
    } else if (!shm && what.window() == 1 && what.batch() == 1) {
      all.add(() -> new SocketPingPong(what.size()));
    } else if (shm && what.batch() == 1 && !what.usesFutures()) {
      all.add(() -> Echoes.bareActor(nodes, what));
    }
    if (what.conditions().regions() == 0 && threads == 1 && (small || !what.usesFutures())) {
      all.add(() -> Ucx.of(shm, what));
      if (fitsArtery(what)) {
        all.add(() -> Echoes.artery(nodes, what));
      }
    }
    return all;
  }

  private static boolean fitsArtery(Case what) {
    return what.operation() == Operation.PUT
        && what.batch() == 1
        && !what.usesFutures()
        && what.size() <= Echo.MAX_BYTES;
  }
}
