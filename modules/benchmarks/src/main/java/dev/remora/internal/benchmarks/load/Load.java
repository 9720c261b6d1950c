package dev.remora.internal.benchmarks.load;

import dev.remora.internal.benchmarks.Case;
import dev.remora.internal.benchmarks.drive.Round;
import dev.remora.internal.benchmarks.pair.Mismatch;
import dev.remora.internal.benchmarks.pair.NodePair;
import dev.remora.internal.benchmarks.pair.Replies;
import dev.remora.internal.benchmarks.pair.Streamed;
import java.time.Duration;

/** Remora's side of a case, with its regions. Its methods block. */
public interface Load extends AutoCloseable {
  static Load of(NodePair nodes, Case what) {
    nodes.holdIdleRegions(what.conditions().regions());
    nodes.holdIdlePeers(what.conditions().idlePeers());
    Load load =
        switch (what.operation()) {
          case PUT, GET -> what.usesFutures() ? new Futures(nodes, what) : Moves.of(nodes, what);
          case STREAM -> new SelfChecked(new Streamed(nodes, (int) what.size())::overRemora);
          case REPLY -> new SelfChecked(new Replies(nodes, (int) what.size())::byOffer);
          case ROUND_TRIP, ONE_WAY, BUSY, IDLE ->
              throw new IllegalArgumentException(what + " has nodes of its own");
          case ROWS -> new Rows(nodes, what);
          case FIRST_PUT -> new FirstPuts(nodes, what);
        };
    long besideBytes = what.conditions().besideBytes();
    return besideBytes == 0 ? load : new Beside(nodes, load, besideBytes);
  }

  /** Gives the source new contents, so that the round before cannot pass this one's check. */
  void prepare(long seed);

  Round run(Duration time);

  /** Throws a {@link Mismatch} unless the round's bytes have arrived. */
  void check();

  @Override
  void close();
}
