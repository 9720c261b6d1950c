package dev.remora.internal.remoting.lane;

import java.util.ArrayList;
import java.util.List;

/**
 * What a lane that has ended still held.
 *
 * @param acknowledged how many messages the peer is known to have delivered
 * @param uncertain the messages that follow those, in order, and that may have been delivered too
 * @param unwritten the entries that cannot have arrived
 */
public record Leftovers(
    long session, long acknowledged, List<Outgoing> uncertain, List<Entry> unwritten) {

  /**
   * Releases what the peer has delivered, and gives the rest back to the outbox.
   *
   * @param delivered the peer's count for the fenced lane
   */
  public void settle(Outbox outbox, long delivered) {
    int arrived = Math.clamp(delivered - acknowledged, 0, uncertain.size());
    uncertain.subList(0, arrived).forEach(outbox::release);
    List<Entry> again = new ArrayList<>(uncertain.subList(arrived, uncertain.size()));
    again.addAll(unwritten);
    outbox.putBack(again);
  }

  /**
   * As {@link #settle}, for a peer that will never give its count. A message that is sent again
   * could arrive twice, so those in doubt are given up.
   *
   * @param lastInDoubt the outbox's last place when the peer became known to be gone
   * @return how many were given up
   */
  public int abandon(Outbox outbox, long lastInDoubt) {
    List<Entry> again = new ArrayList<>(unwritten);
    for (Outgoing message : uncertain) {
      if (message.place <= lastInDoubt) {
        outbox.release(message);
      } else {
        again.add(message);
      }
    }
    outbox.putBack(again);
    return uncertain.size() + unwritten.size() - again.size();
  }
}
