package dev.remora.internal.staging;

import dev.remora.internal.model.Action;
import dev.remora.internal.model.Handle;
import dev.remora.internal.transport.memory.Home;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The GPU memory at the two ends of a put or a get.
 *
 * @param source a source in GPU memory, if there is one
 * @param target a target in GPU memory, if there is one
 * @param direct whether NICs reach all of that memory
 */
public record GpuEnds(@Nullable Handle source, @Nullable Handle target, boolean direct) {
  /**
   * Whether an action that is not a group moves bytes from or to a GPU. Called for every operation,
   * so keep it cheap.
   */
  public static boolean haveGpu(Action action) {
    return switch (action) {
      case Action.Move it -> it.source().isGpu() || it.target().isGpu();
      case Action.Rows it -> it.source().isGpu() || it.target().isGpu();
      case Action.Gather it -> it.target().isGpu() || gpuAmong(it.sources()) != null;
      case Action.Scatter it -> it.source().isGpu() || gpuAmong(it.targets()) != null;
      case Action.Send it -> it.source() != null && it.source().isGpu();
      case Action.Atomic _, Action.Await _, Action.Group _, Action.Broadcast _ -> false;
    };
  }

  static GpuEnds of(Action action) {
    return switch (action) {
      case Action.Move it -> of(List.of(it.source()), List.of(it.target()));
      case Action.Rows it -> of(List.of(it.source()), List.of(it.target()));
      case Action.Gather it -> of(it.sources(), List.of(it.target()));
      case Action.Scatter it -> of(List.of(it.source()), it.targets());
      default -> throw new IllegalArgumentException(action + " is no put or get");
    };
  }

  private static GpuEnds of(List<Handle> sources, List<Handle> targets) {
    return new GpuEnds(
        gpuAmong(sources),
        gpuAmong(targets),
        Stream.concat(sources.stream(), targets.stream())
            .noneMatch(it -> it.grant().home().kind() == Home.Kind.GPU));
  }

  private static @Nullable Handle gpuAmong(List<Handle> handles) {
    for (Handle handle : handles) {
      if (handle.isGpu()) {
        return handle;
      }
    }
    return null;
  }
}
