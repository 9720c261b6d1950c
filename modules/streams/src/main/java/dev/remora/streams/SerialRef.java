package dev.remora.streams;

import java.io.InvalidObjectException;
import java.io.Serializable;

/**
 * Stands in for a ref in Java serialization. Stored streams have the names of this record and of
 * its fields.
 */
@SuppressWarnings("ArrayRecordComponent") // The array is never changed or compared.
record SerialRef(String kind, byte[] bytes) implements Serializable {
  private Object readResolve() throws InvalidObjectException {
    try {
      return RefForm.SOURCE.equals(kind)
          ? RdmaSourceRef.fromBytes(bytes)
          : RdmaSinkRef.fromBytes(bytes);
    } catch (IllegalArgumentException e) {
      throw new InvalidObjectException(e.getMessage(), e);
    }
  }
}
