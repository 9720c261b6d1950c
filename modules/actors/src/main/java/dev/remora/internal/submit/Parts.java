package dev.remora.internal.submit;

import static dev.remora.RdmaInternals.actionOf;

import dev.remora.RdmaInternals;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.runtime.Failures;
import java.util.AbstractList;
import java.util.List;
import java.util.RandomAccess;
import java.util.stream.Stream;

/**
 * The results of a batch's or sequence's parts. Parts that share a result get their own tag when
 * read.
 */
public final class Parts extends AbstractList<RdmaResult> implements RandomAccess {
  private final List<RdmaOp> ops;
  private final RdmaResult[] results;

  private Parts(List<RdmaOp> ops, RdmaResult[] results) {
    this.ops = ops;
    this.results = results;
  }

  static List<RdmaOp> opsOf(RdmaOp group) {
    return RdmaInternals.resultPartsOf(actionOf(group));
  }

  /** The result of the whole. Takes over the array. */
  public static RdmaResult sum(RdmaOp group, RdmaResult[] results) {
    Parts parts = new Parts(opsOf(group), results);
    long bytes = 0;
    String transport = null;
    boolean staged = false;
    for (int i = 0; i < results.length; i++) {
      if (results[i] instanceof RdmaResult.Failed failed) {
        return RdmaInternals.failed(
            group.tag(),
            Failures.faultOf(failed),
            Stream.of(results).anyMatch(Failures::touched),
            "%s failed at part %d: %s".formatted(actionOf(group), i, failed.message()),
            parts);
      }
      var completed = (RdmaResult.Completed) results[i];
      bytes += completed.bytes();
      staged |= completed.isStaged();
      transport =
          transport == null || transport.equals(completed.transport())
              ? completed.transport()
              : "mixed";
    }
    var whole =
        RdmaInternals.completed(
            group.tag(), bytes, transport == null ? "local" : transport, 0, parts);
    return staged ? RdmaInternals.staged(whole) : whole;
  }

  @Override
  public RdmaResult get(int index) {
    long tag = ops.get(index).tag();
    return results[index] instanceof RdmaResult.Completed shared && shared.tag() != tag
        ? RdmaInternals.completed(tag, shared.bytes(), shared.transport())
        : results[index];
  }

  @Override
  public int size() {
    return results.length;
  }
}
