package dev.remora.internal.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.apache.pekko.actor.Address;

/**
 * One incarnation of a node.
 *
 * @param incarnation the actor system's random UID, the same that the cluster knows it by
 */
public record NodeId(Address address, long incarnation) {
  private static final int MAX_NAME_BYTES = 1024;

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static NodeId fromBytes(byte[] bytes) {
    return read(ByteBuffer.wrap(bytes));
  }

  static NodeId read(ByteBuffer in) {
    long incarnation = in.getLong();
    int port = Short.toUnsignedInt(in.getShort());
    String protocol = readName(in);
    String system = readName(in);
    String host = readName(in);
    return new NodeId(
        host.isEmpty() ? new Address(protocol, system) : new Address(protocol, system, host, port),
        incarnation);
  }

  @JsonValue
  byte[] toBytes() {
    List<byte[]> names =
        Stream.of(address.protocol(), address.system(), address.getHost().orElse(""))
            .map(name -> name.getBytes(StandardCharsets.UTF_8))
            .toList();
    ByteBuffer out = ByteBuffer.allocate(10 + names.stream().mapToInt(it -> 2 + it.length).sum());
    out.putLong(incarnation).putShort(address.getPort().orElse(0).shortValue());
    names.forEach(name -> out.putShort((short) name.length).put(name));
    return out.array();
  }

  private static String readName(ByteBuffer in) {
    int length = Short.toUnsignedInt(in.getShort());
    if (length > MAX_NAME_BYTES) {
      throw new IllegalArgumentException("its node's address is too long");
    }
    byte[] bytes = new byte[length];
    in.get(bytes);
    for (byte each : bytes) {
      // Addresses end up in logs and actor paths.
      if (each <= ' ' || each > '~') {
        throw new IllegalArgumentException("its node's address is not printable ASCII");
      }
    }
    return new String(bytes, StandardCharsets.US_ASCII);
  }

  @Override
  public String toString() {
    return address.toString();
  }
}
