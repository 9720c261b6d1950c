package dev.remora.internal.verbs.core;

import java.time.Duration;
import java.util.Optional;

/** The settings that apply to an open NIC. {@code VerbsSettings} explains each. */
public interface NicSettings {
  int port();

  int gidIndex();

  GidChooser gidFilter();

  int sendQueueDepth();

  int mtu();

  int ackTimeout();

  int retryCount();

  int rnrRetry();

  int minRnrTimer();

  int maxOutstandingReads();

  int pkeyIndex();

  int hopLimit();

  int serviceLevel();

  int trafficClass();

  int psn();

  int maxInlineBytes();

  long maxChunkBytes();

  Duration settleTime();

  Optional<Boolean> memoryWindows();
}
