package dev.remora.internal.op;

import static dev.remora.internal.value.Values.VALUES;

import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.value.Action;
import dev.remora.internal.value.Failures;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Makes the result of a batch or sequence from those of its parts. */
final class Parts {
  private Parts() {}

  static List<RdmaOp> of(RdmaOp group) {
    return ((Action.Group) VALUES.actionOf(group)).parts();
  }

  /** Takes over the array. */
  static RdmaResult sum(RdmaOp group, RdmaResult[] results) {
    List<RdmaResult> parts = Collections.unmodifiableList(Arrays.asList(results));
    long bytes = 0;
    String transport = null;
    for (int i = 0; i < results.length; i++) {
      switch (results[i]) {
        case RdmaResult.Failed failed -> {
          return VALUES.failed(
              group.tag(),
              Failures.faultOf(failed),
              parts.stream().anyMatch(Failures::touched),
              "%s failed at part %d: %s".formatted(VALUES.actionOf(group), i, failed.message()),
              parts);
        }
        case RdmaResult.Completed completed -> {
          bytes += completed.bytes();
          transport =
              transport == null || transport.equals(completed.transport())
                  ? completed.transport()
                  : "mixed";
        }
      }
    }
    return VALUES.completed(group.tag(), bytes, transport == null ? "local" : transport, 0, parts);
  }
}
