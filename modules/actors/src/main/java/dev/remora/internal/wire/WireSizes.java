package dev.remora.internal.wire;

import static dev.remora.RdmaInternals.actionOf;

import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.model.Action;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.HandleFormat;
import dev.remora.internal.runtime.Failures;
import java.util.List;

/** Upper bounds on the serialized size of values in a message of remoting. */
public final class WireSizes {
  /** An operation's small fields, or its result with a usual message. */
  private static final int BASE = 1024;

  private static final int NUMBER = 9;

  private WireSizes() {}

  /** Stops counting somewhere above {@code limit}. */
  public static long of(RdmaOp op, long limit) {
    return BASE
        + switch (actionOf(op)) {
          case Action.Gather it -> of(it.sources());
          case Action.Scatter it -> of(it.targets());
          case Action.Broadcast it ->
              it.targets().stream().mapToLong(target -> of(List.of(target))).sum();
          case Action.Rows it ->
              ofNumbers(it.offsets().length * (it.targetOffsets() == null ? 1L : 2L));
          case Action.Group it ->
              it.size() > limit / BASE
                  ? (long) it.size() * BASE
                  : RdmaInternals.partsOf(it).stream().mapToLong(part -> of(part, limit)).sum();
          default -> 0;
        };
  }

  public static long ofNumbers(long count) {
    return count * NUMBER;
  }

  /** The handles of one owner differ only in the NICs that they name. */
  private static long of(List<Handle> handles) {
    long first = handles.isEmpty() ? 0 : HandleFormat.write(handles.getFirst()).length + NUMBER;
    return handles.stream()
        .mapToLong(
            it ->
                first
                    + Math.max(
                        0, HandleFormat.nicBytes(it) - HandleFormat.nicBytes(handles.getFirst())))
        .sum();
  }

  /** Stops counting somewhere above {@code limit}. */
  public static long of(RdmaResult result, long limit) {
    long sum = 128L + (result instanceof RdmaResult.Failed failed ? failed.message().length() : 0);
    for (int i = 0; i < result.parts().size() && sum <= limit; i++) {
      sum += of(result.parts().get(i), limit - sum);
    }
    return sum;
  }

  /** The result, without its parts if it is larger than {@code limit} with them. */
  public static RdmaResult fit(RdmaResult result, long limit) {
    if (result.parts().isEmpty() || of(result, limit) <= limit) {
      return result;
    }
    return switch (result) {
      case RdmaResult.Completed it -> {
        var bare = RdmaInternals.completed(it.tag(), it.bytes(), it.transport());
        yield it.isStaged() ? RdmaInternals.staged(bare) : bare;
      }
      case RdmaResult.Failed it ->
          RdmaInternals.failed(it.tag(), Failures.faultOf(it), Failures.touched(it), it.message());
    };
  }
}
