package dev.remora.internal.wire;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;

/** Writes handshakes for the channels that carry them past remoting. Thread-safe. */
public final class HandshakeCodec {
  /** Is made at its first use, which most nodes never have. */
  private static final class Mapper {
    static final ObjectMapper CBOR = new CBORMapper();
  }

  private HandshakeCodec() {}

  public static byte[] toBytes(Wire.Handshake message) {
    try {
      return Mapper.CBOR.writerFor(Wire.class).writeValueAsBytes(message);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Empty for a message of a newer node. */
  public static Optional<Wire.Handshake> fromBytes(byte[] bytes) {
    try {
      return Mapper.CBOR.readValue(bytes, Wire.class) instanceof Wire.Handshake known
          ? Optional.of(known)
          : Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
