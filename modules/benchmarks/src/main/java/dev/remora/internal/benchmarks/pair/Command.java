package dev.remora.internal.benchmarks.pair;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Runs a program that ends by itself, and waits for it. */
public final class Command {
  /** {@code lines} has both of the program's outputs. */
  public record Outcome(int status, List<String> lines) {}

  private Command() {}

  public static Outcome attempt(List<String> words) {
    List<String> said = Collections.synchronizedList(new ArrayList<>());
    try (Child child = Child.start(words, said::add)) {
      int status = child.exit().toCompletableFuture().join();
      return new Outcome(status, List.copyOf(said));
    }
  }

  /** Returns the lines of its output, and throws {@link RunFailure} if it fails. */
  public static List<String> run(List<String> words) {
    Outcome outcome = attempt(words);
    if (outcome.status() != 0) {
      throw new RunFailure(
          String.join(" ", words) + " failed: " + String.join("; ", outcome.lines()));
    }
    return outcome.lines();
  }

  /** The same for words that have no spaces in them. */
  public static List<String> run(String line) {
    return run(List.of(line.split(" ", -1)));
  }
}
