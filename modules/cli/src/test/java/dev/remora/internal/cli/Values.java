package dev.remora.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.endpoint.Protocol;
import dev.remora.internal.endpoint.client.Catalog;
import dev.remora.internal.endpoint.client.Client;
import dev.remora.internal.endpoint.client.Pump;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.LongConsumer;

/** Puts and gets arrays as the commands do, without their cost of a new client. */
final class Values {
  private Values() {}

  static byte[] random(int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }

  static void put(Client client, String name, byte[] bytes) {
    put(client, name, bytes, _ -> {});
  }

  static void put(Client client, String name, byte[] bytes, LongConsumer progress) {
    pump(Pump.toPut(client, name, bytes.length, 1), bytes, progress);
  }

  /** Returns the nodes that have the copies. */
  static List<String> putCopies(Client client, String name, byte[] bytes, int copies) {
    return pump(Pump.toPut(client, name, bytes.length, copies), bytes, _ -> {});
  }

  /** As from a pipe, which does not tell its size. */
  static void pipe(Client client, String name, byte[] bytes, int copies) {
    pump(Pump.toPut(client, name, Protocol.UNKNOWN_SIZE, copies), bytes, _ -> {});
  }

  private static List<String> pump(Pump pump, byte[] bytes, LongConsumer progress) {
    ByteBuffer rest = ByteBuffer.wrap(bytes);
    try (pump) {
      pump.run(
          piece -> {
            int length = (int) Math.min(piece.byteSize(), rest.remaining());
            piece.copyFrom(MemorySegment.ofBuffer(rest).asSlice(0, length));
            rest.position(rest.position() + length);
            return length;
          },
          progress);
      return pump.nodes();
    }
  }

  static byte[] get(Client client, String name) {
    return get(client, name, _ -> {});
  }

  static byte[] get(Client client, String name, LongConsumer progress) {
    try (Pump pump = Pump.toGet(client, new Catalog(client), name)) {
      ByteBuffer bytes = ByteBuffer.allocate((int) pump.size());
      pump.run(
          piece -> {
            bytes.put(piece.asByteBuffer());
            return piece.byteSize();
          },
          progress);
      return bytes.array();
    }
  }

  /** Unlike AssertJ's comparison, it is quick and prints little. */
  static void assertSame(byte[] actual, byte[] expected) {
    assertThat(Arrays.mismatch(actual, expected)).as("the first byte that differs").isEqualTo(-1);
  }
}
