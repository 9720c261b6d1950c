package dev.remora.internal.remoting.lane;

/**
 * A serialized message.
 *
 * @param buffered whether the serializer wrote to a {@code ByteBuffer}, and so must read from one
 */
@SuppressWarnings("ArrayRecordComponent") // The array is never changed or compared.
public record Payload(int serializer, String manifest, boolean buffered, byte[] bytes) {}
