package dev.remora.internal.remoting.lane;

import org.jspecify.annotations.Nullable;

/** A message that has arrived whole. */
@SuppressWarnings("ArrayRecordComponent") // The array is never changed or compared.
public record Incoming(
    Name recipient, @Nullable Name sender, int key, byte[] metadata, Payload payload) {}
