package dev.remora.internal.endpoint;

import com.fasterxml.jackson.annotation.JsonCreator;
import dev.remora.internal.benchmarks.pair.Mismatch;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.stream.Stream;

/** A failure that a script may want to tell from others. */
public final class Problem extends RunFailure {
  /** Each has an exit code. */
  public enum Kind {
    OTHER,
    MISMATCH,
    NO_NODE,
    UNKNOWN_NAME,
    FULL,
    FILE,
    LOCKED;

    /** A newer node may know more kinds. */
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static Kind named(String name) {
      return Stream.of(values()).filter(it -> it.name().equals(name)).findFirst().orElse(OTHER);
    }
  }

  private final Kind kind;

  public Problem(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }

  private Problem(Kind kind, String message, Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  /** The first problem among the causes, or else a new one that tells of them. */
  public static Problem from(Throwable thrown) {
    for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
      if (cause instanceof Problem problem) {
        return problem;
      }
    }
    return new Problem(
        thrown instanceof Mismatch ? Kind.MISMATCH : Kind.OTHER, describe(thrown), thrown);
  }

  /** {@code action} is a verb, such as "read". */
  public static Problem ofFile(String action, Object file, IOException e) {
    String why =
        switch (e) {
          case NoSuchFileException _ -> "no such file or directory";
          case AccessDeniedException _ -> "permission denied";
          case FileSystemException other -> other.getReason();
          default -> e.getMessage();
        };
    return new Problem(Kind.FILE, "cannot %s %s: %s".formatted(action, file, why), e);
  }

  public static Problem unknownName(String name, String more) {
    return new Problem(
        Kind.UNKNOWN_NAME, "no buffer is named '%s'%s".formatted(Names.shown(name), more));
  }

  public Kind kind() {
    return kind;
  }
}
