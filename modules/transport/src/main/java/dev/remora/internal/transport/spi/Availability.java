package dev.remora.internal.transport.spi;

/** The answer to opening a device. A missing library or NIC is an answer, not an exception. */
public sealed interface Availability {
  /** The device is open, and the caller owns it. */
  record Available(Device device) implements Availability {}

  /** There is no usable device, for a reason that is fit for users. */
  record Missing(String reason) implements Availability {}
}
