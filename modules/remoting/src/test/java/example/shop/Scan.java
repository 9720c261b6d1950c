package example.shop;

import java.nio.ByteBuffer;
import org.apache.pekko.serialization.ByteBufferSerializer;
import org.apache.pekko.serialization.SerializerWithStringManifest;

/** A message whose serializer works only with buffers, which is all that Artery needs. */
public record Scan(Photo page) {
  public static final class Format extends SerializerWithStringManifest
      implements ByteBufferSerializer {
    @Override
    public int identifier() {
      return 9102;
    }

    @Override
    public String manifest(Object scan) {
      return "scan";
    }

    @Override
    public void toBinary(Object scan, ByteBuffer out) {
      byte[] pixels = ((Scan) scan).page.toBytes();
      out.putInt(pixels.length).put(pixels);
    }

    @Override
    public byte[] toBinary(Object scan) {
      throw new UnsupportedOperationException("only buffers");
    }

    @Override
    public Object fromBinary(ByteBuffer in, String manifest) {
      byte[] pixels = new byte[in.getInt()];
      in.get(pixels);
      return new Scan(new Photo(ByteBuffer.wrap(pixels)));
    }

    @Override
    public Object fromBinary(byte[] bytes, String manifest) {
      throw new UnsupportedOperationException("only buffers");
    }
  }
}
