package dev.remora.internal.shm.control;

import java.nio.ByteBuffer;

/** What the owner tells an initiator: where its control file is, and which lanes to use. */
public record Answer(Identity owner, long token, int connection, long generation) {
  static final int BYTES = Identity.BYTES + 2 * Long.BYTES + Integer.BYTES;

  public static Answer fromBytes(byte[] bytes) {
    return read(Envelope.open(bytes, BYTES, "answer"));
  }

  static Answer read(ByteBuffer in) {
    var answer = new Answer(Identity.read(in), in.getLong(), in.getInt(), in.getLong());
    if (answer.connection < 0
        || answer.connection >= ControlFile.MAX_CONNECTIONS
        || answer.generation <= 0) {
      throw Envelope.malformed(in.limit(), "answer");
    }
    return answer;
  }

  public byte[] toBytes() {
    return Envelope.seal(BYTES, this::write);
  }

  ByteBuffer write(ByteBuffer out) {
    return owner.write(out).putLong(token).putInt(connection).putLong(generation);
  }
}
