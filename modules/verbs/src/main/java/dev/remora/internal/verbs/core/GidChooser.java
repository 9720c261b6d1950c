package dev.remora.internal.verbs.core;

import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Chooses the GID that a port sends from. Its {@code toString} names the settings behind it. */
public interface GidChooser {
  /** The best GID that is allowed, of a table whose empty slots are null. */
  Optional<GidSlot> best(int slots, Function<Integer, @Nullable Gid> table);
}
