package dev.remora.internal.value;

import java.util.Locale;

/** The inside of a put, get or copy. */
public record Move(Kind kind, Handle source, Handle target) {
  /** Says which node runs the move. */
  public enum Kind {
    PUT,
    GET,
    COPY;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Override
  public String toString() {
    return kind.label() + " from " + source + " to " + target;
  }
}
