package dev.remora.internal.remoting.lane;

import java.util.concurrent.CompletableFuture;

/**
 * Puts pieces of a payload where a lane's peer can get them over all of its paths. One thread at a
 * time calls it.
 */
public interface Lender {
  /**
   * A piece that the peer can get.
   *
   * @param release frees the piece, and cuts off a get that still runs; any thread may run it
   */
  @SuppressWarnings("ArrayRecordComponent") // The array is never changed or compared.
  record Loan(byte[] handle, Runnable release) {}

  /** False if the bytes are better sent down the lane. */
  boolean isWorthwhile();

  /** Does not block. The stage completes or fails in bounded time. */
  CompletableFuture<Loan> lend(byte[] payload, int from, int bytes);

  /** A piece could not be lent, or the peer could not get it. */
  void onFailure(String why);
}
