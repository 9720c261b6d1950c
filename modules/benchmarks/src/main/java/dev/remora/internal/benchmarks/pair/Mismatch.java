package dev.remora.internal.benchmarks.pair;

/** A transfer completed, but its target does not hold its source's bytes. */
public final class Mismatch extends RunFailure {
  public Mismatch(String message) {
    super(message);
  }

  /** Throws unless two things have the same SHA-256. */
  public static void check(String one, String itsSha256, String other, String othersSha256) {
    if (!itsSha256.equals(othersSha256)) {
      throw new Mismatch(
          "mismatch: the SHA-256 of %s is %s, but that of %s is %s"
              .formatted(one, itsSha256, other, othersSha256));
    }
  }
}
