package dev.remora.internal.transport.base;

/** A resource whose release may have to wait for its users, and so is retried until it succeeds. */
public interface Releasable {
  /**
   * Starts or continues the release, without waiting for any other process. Idempotent.
   *
   * @return true once it is complete; false if the owner must call again later
   */
  boolean tryRelease();
}
