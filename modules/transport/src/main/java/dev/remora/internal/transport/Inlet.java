package dev.remora.internal.transport;

/**
 * One inbox's part of a device: the passive ends of its senders, and what feeds them receives. One
 * owner, which is not the device's, makes all calls on it and on its passive ends. It may outlive
 * the device, and then fails its {@link ReceiveQueue} or stays silent.
 *
 * <p>Every send that its sender saw done is delivered, at the latest by the release of its passive
 * end, and none after that. A message that was cut short is not, and its receive goes back.
 */
public interface Inlet {
  /**
   * As {@link Device#accept}, for an offer from {@link Device#dialInbox}. The end serves writes to
   * this node's grants too.
   */
  PassiveEnd accept(byte[] offer, Arrivals arrivals);

  /** Delivers what has come, for about as long as a megabyte takes to copy. Zero if nothing had. */
  default int progress() {
    return 0;
  }

  /** As {@link Link#arm}. */
  default void arm(Runnable wake) {}

  /** Frees all, with the passive ends that are left, and gives its receives back. Never throws. */
  void close();
}
