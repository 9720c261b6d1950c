package dev.remora.internal.benchmarks.broadcast;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class FlowsTest {
  private static String line(int to, int from, long bytes) {
    // A JVM's sockets have both forms of address.
    String end = to % 2 == 0 ? "[::ffff:%s]:%d" : "%s:%d";
    return "ESTAB 0 0  %s  %s bbr rto:204 bytes_sent:7 bytes_received:%d segs_out:3"
        .formatted(
            end.formatted(Bridge.address(to), 4000 + from),
            end.formatted(Bridge.address(from), 5000),
            bytes);
  }

  private static Flows flows(String... lines) {
    return Flows.parse(List.of(lines));
  }

  @Test
  void placeFollowsTheMainSendersSinceTheEarlierSample() {
    Flows before = flows(line(2, 0, 9000));
    Flows after = flows(line(1, 0, 500), line(2, 0, 9010), line(2, 1, 500), line(3, 2, 400));

    assertThat(after.since(before).placeOf(Bridge.address(3), Bridge.address(0))).hasValue(3);
    assertThat(after.placeOf(Bridge.address(3), Bridge.address(0))).hasValue(2);
  }

  @Test
  void hostsThatDoNotLeadToTheSourceHaveNoPlace() {
    Flows flows = flows(line(1, 2, 500), line(2, 1, 500));

    assertThat(flows.placeOf(Bridge.address(1), Bridge.address(0))).isEmpty();
    assertThat(flows.placeOf(Bridge.address(3), Bridge.address(0))).isEmpty();
  }
}
