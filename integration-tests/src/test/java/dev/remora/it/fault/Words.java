package dev.remora.it.fault;

import dev.remora.RdmaBuffer;
import java.util.Base64;
import java.util.StringTokenizer;

/** A line between the driver and a node, read from left to right. */
final class Words {
  private final String line;
  private final StringTokenizer tokens;

  Words(String line) {
    this.line = line;
    tokens = new StringTokenizer(line);
  }

  static String of(RdmaBuffer buffer) {
    return Base64.getEncoder().encodeToString(buffer.toBytes());
  }

  String next() {
    return tokens.nextToken();
  }

  String nextOrEmpty() {
    return tokens.hasMoreTokens() ? next() : "";
  }

  long number() {
    return Long.parseLong(next());
  }

  boolean flag() {
    return Boolean.parseBoolean(next());
  }

  RdmaBuffer buffer() {
    return RdmaBuffer.fromBytes(Base64.getDecoder().decode(next()));
  }

  @Override
  public String toString() {
    return line;
  }
}
