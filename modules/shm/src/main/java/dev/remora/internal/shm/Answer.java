package dev.remora.internal.shm;

import java.nio.ByteBuffer;

/** What the owner tells an initiator: where its control file is, and which lane to use. */
record Answer(Identity owner, long token, int lane, long generation) {
  private static final int BYTES = Identity.BYTES + 2 * Long.BYTES + Integer.BYTES;

  static Answer fromBytes(byte[] bytes) {
    ByteBuffer in = Envelope.open(bytes, BYTES, "answer");
    var answer = new Answer(Identity.read(in), in.getLong(), in.getInt(), in.getLong());
    if (answer.lane < 0 || answer.lane >= ControlFile.MAX_LANES || answer.generation <= 0) {
      throw Envelope.malformed(bytes, "answer");
    }
    return answer;
  }

  byte[] toBytes() {
    return Envelope.seal(
        BYTES, out -> owner.write(out).putLong(token).putInt(lane).putLong(generation));
  }
}
