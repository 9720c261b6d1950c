package dev.remora.internal.cli;

import static java.util.stream.Collectors.joining;

import java.util.List;
import picocli.CommandLine.TypeConversionException;

/** Reads one of a few words, in any case and with spaces around it. */
final class Choices {
  private Choices() {}

  static <T> T parse(String text, List<T> choices) {
    for (T choice : choices) {
      if (String.valueOf(choice).equalsIgnoreCase(text.strip())) {
        return choice;
      }
    }
    String known = choices.stream().map(String::valueOf).collect(joining(", "));
    throw new TypeConversionException("'" + text + "' is not one of " + known);
  }
}
