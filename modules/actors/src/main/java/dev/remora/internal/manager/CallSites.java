package dev.remora.internal.manager;

import static java.util.Objects.requireNonNull;

import dev.remora.RdmaInternals;
import dev.remora.RegionOptions;
import dev.remora.internal.model.RegionSpec;
import java.util.regex.Pattern;

/** Names the user's call that asks for a region, for the message when memory runs out. */
final class CallSites {
  private static final StackWalker STACK = StackWalker.getInstance();

  /** The classes between a user's call and {@link #specOf}. */
  private static final Pattern ENTRANCE =
      Pattern.compile("dev\\.remora\\.(Rdma|testkit\\.ForwardingRdma|internal\\.manager\\..*)");

  private CallSites() {}

  /** To be called on the user's thread. */
  static RegionSpec specOf(RegionOptions options) {
    RegionSpec given = RdmaInternals.specOf(requireNonNull(options, "options"));
    String caller =
        STACK.walk(
            frames ->
                frames
                    .filter(frame -> !ENTRANCE.matcher(frame.getClassName()).matches())
                    .findFirst()
                    .map(Object::toString)
                    .orElse("an unknown caller"));
    return new RegionSpec(given.owner(), given.lease(), given.nic(), given.hugePages(), caller);
  }
}
