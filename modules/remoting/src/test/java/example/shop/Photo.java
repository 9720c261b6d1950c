package example.shop;

import java.io.NotSerializableException;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import org.apache.pekko.serialization.SerializerWithStringManifest;

/** A message with a serializer of the usual kind. */
public record Photo(ByteBuffer pixels) {
  /** Its bytes do not compress. */
  public static Photo of(int size) {
    byte[] pixels = new byte[size];
    new SplittableRandom(size).nextBytes(pixels);
    return new Photo(ByteBuffer.wrap(pixels));
  }

  public byte[] toBytes() {
    byte[] bytes = new byte[pixels.remaining()];
    pixels.duplicate().get(bytes);
    return bytes;
  }

  public static final class Format extends SerializerWithStringManifest {
    @Override
    public int identifier() {
      return 9101;
    }

    @Override
    public String manifest(Object photo) {
      return "photo-v1";
    }

    @Override
    public byte[] toBinary(Object photo) {
      return ((Photo) photo).toBytes();
    }

    @Override
    public Object fromBinary(byte[] bytes, String manifest) throws NotSerializableException {
      if (!manifest.equals("photo-v1")) {
        throw new NotSerializableException(manifest);
      }
      return new Photo(ByteBuffer.wrap(bytes));
    }
  }
}
