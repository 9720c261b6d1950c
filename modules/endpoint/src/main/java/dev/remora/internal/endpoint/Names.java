package dev.remora.internal.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A buffer's name is any text. It is never trimmed, normalized or used as a path. */
public final class Names {
  public static final int MOST_BYTES = 4096;

  /** What would move a terminal's cursor, or turn its text round. */
  private static final Pattern UNSAFE =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\x{202a}-\\x{202e}\\x{2066}-\\x{2069}]");

  private Names() {}

  /** Throws an {@link IllegalArgumentException} unless it can be a name. */
  public static String checked(String name) {
    int bytes = name.getBytes(UTF_8).length;
    if (bytes == 0 || bytes > MOST_BYTES) {
      throw new IllegalArgumentException(
          "a name has 1 to %d bytes of UTF-8, and this has %d".formatted(MOST_BYTES, bytes));
    }
    return name;
  }

  /** For a terminal or a log, such that no two names look the same through their escapes. */
  public static String shown(String name) {
    return oneLine(name.replace("\\", "\\\\"));
  }

  /** Any text, with its control characters escaped. */
  public static String oneLine(String text) {
    return UNSAFE
        .matcher(text)
        .replaceAll(
            it -> Matcher.quoteReplacement("\\u%04x".formatted((int) it.group().charAt(0))));
  }
}
