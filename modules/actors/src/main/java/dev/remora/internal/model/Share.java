package dev.remora.internal.model;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The content of a public {@code Grant}. */
public record Share(boolean readOnly, long offset, long size, @Nullable Duration lease) {
  /** The size of a share that has no range of its own. */
  public static final long ALL = -1;
}
