package dev.remora.remoting;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Collects what this JVM logs while it is open. */
final class LogLines implements AutoCloseable {
  private final PrintStream original = System.err;
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  LogLines() {
    System.setErr(new PrintStream(bytes, true, StandardCharsets.UTF_8));
  }

  List<String> with(String words) {
    return bytes.toString(StandardCharsets.UTF_8).lines().filter(it -> it.contains(words)).toList();
  }

  /** The lines that say which way the messages of one node go to another. */
  List<String> ways(TestNode from, TestNode to) {
    return with("Actor messages from " + from.address() + " to " + to.address() + " go over");
  }

  @Override
  public void close() {
    System.setErr(original);
    original.print(bytes.toString(StandardCharsets.UTF_8));
  }
}
