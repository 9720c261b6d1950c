package dev.remora.internal.poller;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LongMovesTest {
  private final LongMoves moves = new LongMoves();
  private final List<Integer> started = new ArrayList<>();

  @Test
  void fourRunAtATimeAndTheOthersFollowInOrderUnlessWithdrawn() {
    List<Runnable> starts =
        IntStream.range(0, 7).<Runnable>mapToObj(it -> () -> started.add(it)).toList();
    starts.forEach(moves::enter);
    assertThat(started).containsExactly(0, 1, 2, 3);

    assertThat(moves.tryWithdraw(starts.get(3))).isFalse();
    assertThat(moves.tryWithdraw(starts.get(4))).isTrue();
    moves.leave();
    assertThat(started).containsExactly(0, 1, 2, 3, 5);
  }

  @Test
  void anyNumberMayEndAsTheyStart() {
    IntStream.range(0, 4).forEach(it -> moves.enter(() -> started.add(it)));
    IntStream.range(0, 100_000)
        .forEach(
            it ->
                moves.enter(
                    () -> {
                      started.add(it);
                      moves.leave();
                    }));
    moves.leave();
    assertThat(started).hasSize(100_004);
  }
}
