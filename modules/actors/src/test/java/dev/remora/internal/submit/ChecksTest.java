package dev.remora.internal.submit;

import static dev.remora.internal.submit.Handles.buffer;
import static dev.remora.internal.submit.Handles.inbox;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.simulation.Simulation;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Home;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ChecksTest {
  private final Simulation sim = new Simulation();
  private final Node a = sim.node("a", "");
  private final Node b = sim.node("b", "");
  private final RdmaBuffer eight = buffer(a, 8);
  private final RdmaBuffer sixteen = buffer(b, 16);

  private static void assertAccepted(RdmaOp op) {
    Checks.check(RdmaInternals.actionOf(op));
  }

  private static void assertRefused(RdmaOp op, Fault fault, String words) {
    assertThatThrownBy(() -> assertAccepted(op))
        .hasMessageContaining(words)
        .extracting(it -> ((TransportException) it).fault())
        .isEqualTo(fault);
  }

  @Test
  void sourceMustFitItsTarget() {
    assertAccepted(RdmaOp.put(List.of(eight, eight), sixteen));
    assertAccepted(RdmaOp.get(sixteen, List.of(eight, eight)));
    assertRefused(RdmaOp.copy(sixteen.slice(0, 9), eight), Fault.INVALID, "has 9 bytes");
    assertRefused(
        RdmaOp.put(List.of(eight, eight), sixteen.slice(0, 15)), Fault.INVALID, "only 15");
    assertRefused(RdmaOp.get(sixteen, List.of(eight)), Fault.INVALID, "only 8");
    RdmaBuffer huge = buffer(a, Long.MAX_VALUE);
    assertRefused(RdmaOp.put(List.of(huge, huge), sixteen), Fault.INVALID, "only 16");
  }

  @Test
  void noOperationWritesToAReadOnlyBuffer() {
    RdmaBuffer target = buffer(b, 8, true, Home.HOST);
    assertAccepted(RdmaOp.get(target, eight));
    Stream.of(
            RdmaOp.put(eight, target),
            RdmaOp.put(List.of(eight), target),
            RdmaOp.get(eight, List.of(target)),
            RdmaOp.getRows(eight, new long[] {0}, 8, target),
            RdmaOp.fetchAdd(target, 1))
        .forEach(op -> assertRefused(op, Fault.ACCESS_DENIED, "read-only"));
  }

  @Test
  void rowsMustLieInsideTheirBuffers() {
    assertAccepted(RdmaOp.getRows(sixteen, new long[] {12, 0}, 4, eight));
    assertRefused(RdmaOp.getRows(sixteen, new long[] {0, 13}, 4, eight), Fault.INVALID, "row 1");
    assertRefused(RdmaOp.getRows(sixteen, new long[] {-1}, 4, eight), Fault.INVALID, "row 0");
    assertRefused(RdmaOp.getRows(sixteen, new long[3], 4, eight), Fault.INVALID, "has 12 bytes");
  }

  @Test
  void wordIsEightAlignedBytesOfHostMemory() {
    assertAccepted(RdmaOp.fetchAdd(sixteen.slice(8, 8), 1));
    assertRefused(RdmaOp.fetchAdd(sixteen, 1), Fault.INVALID, "has 16 bytes");
    assertRefused(RdmaOp.fetchAdd(sixteen.slice(4, 8), 1), Fault.INVALID, "4 past one");
    assertRefused(
        RdmaOp.fetchAdd(buffer(b, 8, false, new Home(Home.Kind.GPU, 0, 0)), 1),
        Fault.UNSUPPORTED,
        "host memory");
  }

  @Test
  void listsAndNoticesStayOnOneNode() {
    assertAccepted(RdmaOp.put(eight, sixteen).notifying(inbox(b, 1), 0));
    assertRefused(
        RdmaOp.put(eight, sixteen).notifying(inbox(a, 1), 0),
        Fault.INVALID,
        "not on the target's node");
    assertRefused(RdmaOp.put(List.of(eight, buffer(b, 8)), sixteen), Fault.INVALID, "use a batch");
  }

  @Test
  void messageMustFitItsInbox() {
    assertAccepted(RdmaOp.send(buffer(a, 64), inbox(b, 1)));
    assertRefused(RdmaOp.send(buffer(a, 65), inbox(b, 1)), Fault.INVALID, "takes 64");
  }
}
