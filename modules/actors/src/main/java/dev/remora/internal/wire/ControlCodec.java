package dev.remora.internal.wire;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Writes messages for the control channels, which carry them past remoting. Thread-safe. */
public final class ControlCodec {
  /** Is made at its first use, which most nodes never have. */
  private static final class Mapper {
    static final ObjectMapper CBOR = new CBORMapper();
  }

  private ControlCodec() {}

  public static byte[] toBytes(Wire message) {
    try {
      return Mapper.CBOR.writerFor(Wire.class).writeValueAsBytes(message);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The message of a newer node is {@link Wire.Unknown}. */
  public static Wire fromBytes(byte[] bytes) {
    try {
      return Mapper.CBOR.readValue(bytes, Wire.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
