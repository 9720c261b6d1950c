package dev.remora;

import java.io.InvalidObjectException;
import java.io.Serializable;

/**
 * Stands in for each of this package's values in Java serialization. Stored streams have the names
 * of this record and of its fields.
 *
 * @param bytes what the value's {@code toBytes()} gave
 */
@SuppressWarnings("ArrayRecordComponent") // The array is never changed or compared.
record SerialForm(String type, byte[] bytes) implements Serializable {
  private Object readResolve() throws InvalidObjectException {
    try {
      return switch (type) {
        case "buffer" -> RdmaBuffer.fromBytes(bytes);
        case "publication" -> RdmaPublication.fromBytes(bytes);
        case "file" -> RdmaFile.fromBytes(bytes);
        case "inbox" -> RdmaInbox.fromBytes(bytes);
        case "ticket" -> RdmaTicket.fromBytes(bytes);
        case "operation" -> RdmaOp.fromBytes(bytes);
        case "result" -> RdmaResult.fromBytes(bytes);
        case "polled" -> RdmaPolled.fromBytes(bytes);
        default -> throw new InvalidObjectException("this Remora has no such value; upgrade it");
      };
    } catch (IllegalArgumentException e) {
      throw new InvalidObjectException(e.getMessage(), e);
    }
  }
}
