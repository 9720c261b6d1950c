package dev.remora.remoting;

import java.io.NotSerializableException;
import java.nio.ByteBuffer;
import org.apache.pekko.serialization.SerializerWithStringManifest;

/** The serializer of {@link TestMessage}. */
public final class TestSerializer extends SerializerWithStringManifest {
  @Override
  public int identifier() {
    return 9001;
  }

  @Override
  public String manifest(Object message) {
    return message.getClass().getSimpleName();
  }

  @Override
  public byte[] toBinary(Object message) {
    return switch ((TestMessage) message) {
      case Numbered numbered -> numbered.toBytes();
      case TestMessage.Gated(long gate, int size) ->
          ByteBuffer.allocate(size).putLong(gate).array();
      case TestMessage.Unreadable(int size) -> new byte[size];
      case TestMessage.Unwritable _ -> throw new IllegalArgumentException("unwritable on purpose");
    };
  }

  @Override
  public Object fromBinary(byte[] bytes, String manifest) throws NotSerializableException {
    return switch (manifest) {
      case "Numbered" -> Numbered.fromBytes(bytes);
      case "Gated" -> {
        long gate = ByteBuffer.wrap(bytes).getLong();
        Gate.pass(gate);
        yield new TestMessage.Gated(gate, bytes.length);
      }
      default -> throw new NotSerializableException("unreadable on purpose");
    };
  }
}
