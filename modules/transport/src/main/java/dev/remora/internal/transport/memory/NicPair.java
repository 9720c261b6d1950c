package dev.remora.internal.transport.memory;

/**
 * The NICs at the two ends of a link, by their numbers. Other transports count as the main NICs.
 */
public record NicPair(int initiator, int target) {
  public static final NicPair MAIN = new NicPair(0, 0);

  /** Whether both NICs have keys for their ends of a transfer. */
  public boolean serves(Pieces local, GrantRef remote) {
    return local.areOn(initiator) && remote.isOn(target);
  }
}
