package dev.remora.internal.transport.spi;

/**
 * The target's end of a new channel. The caller owns and closes the channel.
 *
 * @param answer what the initiator's {@link Pending#connect} needs
 */
@SuppressWarnings("ArrayRecordComponent") // The array is never changed or compared.
public record AcceptedChannel(Channel channel, byte[] answer) {}
