package dev.remora.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.pekko.actor.Address;

/** Collects what this JVM logs while it is open. */
final class LogLines implements AutoCloseable {
  private final PrintStream original = System.err;
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  LogLines() {
    System.setErr(new PrintStream(bytes, true, StandardCharsets.UTF_8));
  }

  boolean contain(String words) {
    return bytes.toString(StandardCharsets.UTF_8).contains(words);
  }

  /** The one line that says how {@code from} reaches {@code to}. */
  String choice(Address from, Address to) {
    return choice(from, to, "");
  }

  String choice(Address from, Address to, String transport) {
    List<String> lines =
        bytes
            .toString(StandardCharsets.UTF_8)
            .lines()
            .filter(line -> line.contains(from + " reaches " + to + " over " + transport))
            .toList();
    assertThat(lines).hasSize(1);
    return lines.getFirst();
  }

  @Override
  public void close() {
    System.setErr(original);
    original.print(bytes.toString(StandardCharsets.UTF_8));
  }
}
