package dev.remora.internal.endpoint.replica;

/** One run of a node. {@code address} is its {@code HOST:PORT}. */
public record NodeKey(String address, long uid) {
  @Override
  public String toString() {
    return address;
  }
}
