package dev.remora.internal.verbs.rc;

import dev.remora.internal.verbs.core.QueuePair;
import dev.remora.internal.verbs.raw.DataPath;

/** A queue pair that has reached RTS, the one stage that can post. It owns nothing. */
public record ConnectedQueuePair(QueuePair queuePair, DataPath dataPath, Agreement terms) {

  /**
   * Hands a chain of requests to the NIC, with one doorbell.
   *
   * @param refusedOut gets a pointer to the first request that was not taken
   * @return the error, or zero
   */
  int post(long first, long refusedOut) {
    return dataPath.postSend(queuePair.address(), first, refusedOut);
  }
}
