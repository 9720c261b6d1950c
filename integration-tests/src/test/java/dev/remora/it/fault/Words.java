package dev.remora.it.fault;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaPublication;
import java.util.Base64;
import java.util.List;
import java.util.StringTokenizer;
import java.util.stream.Stream;

/** A line between the driver and a node, read from left to right. */
final class Words {
  static final String SEPARATOR = " ## ";

  private final String line;
  private final StringTokenizer tokens;

  Words(String line) {
    this.line = line;
    tokens = new StringTokenizer(line);
  }

  static String of(RdmaBuffer buffer) {
    return Base64.getEncoder().encodeToString(buffer.toBytes());
  }

  static String of(RdmaPublication publication) {
    return Base64.getEncoder().encodeToString(publication.toBytes());
  }

  String next() {
    return tokens.nextToken();
  }

  String nextOrEmpty() {
    return tokens.hasMoreTokens() ? next() : "";
  }

  /** The rest of the line, cut at each {@link #SEPARATOR}. */
  List<Words> sections() {
    return Stream.of(tokens.nextToken("\n").split(SEPARATOR)).map(Words::new).toList();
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

  RdmaPublication publication() {
    return RdmaPublication.fromBytes(Base64.getDecoder().decode(next()));
  }

  @Override
  public String toString() {
    return line;
  }
}
