package dev.remora.internal.transport.base;

/** Why a call or a transfer failed. */
public enum Fault {
  INVALID,
  STALE_HANDLE,
  ACCESS_DENIED,
  UNREACHABLE,
  TIMEOUT,
  OVERLOADED,
  OUT_OF_MEMORY,
  UNSUPPORTED,
  TRANSPORT_ERROR,
  SHUT_DOWN
}
