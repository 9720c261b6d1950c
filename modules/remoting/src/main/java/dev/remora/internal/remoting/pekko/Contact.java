package dev.remora.internal.remoting.pekko;

import org.apache.pekko.actor.Address;
import org.apache.pekko.remote.artery.Association;
import org.apache.pekko.remote.artery.AssociationState;
import org.jspecify.annotations.Nullable;

/** Artery's association with one incarnation of another node. Thread-safe. */
public final class Contact {
  final Association association;
  private final int incarnation;

  /** Artery replaces its state at each change, so the same object needs no second check. */
  private @Nullable AssociationState checked;

  Contact(Association association) {
    this.association = association;
    incarnation = association.associationState().incarnation();
  }

  public Address address() {
    return association.remoteAddress();
  }

  /** False for good once the node is quarantined or has restarted, or Artery has forgotten it. */
  @SuppressWarnings("ReferenceEquality")
  public boolean isCurrent() {
    AssociationState state = association.associationState();
    if (state != checked) {
      if (state.incarnation() != incarnation || state.isQuarantined()) {
        return false;
      }
      checked = state;
    }
    return !association.isRemovedAfterQuarantined();
  }

  /** The incarnation that has taken this one's place, or null if the address is quarantined. */
  public @Nullable Contact successor() {
    var next = new Contact(association);
    return next.isCurrent() ? next : null;
  }

  /** Notes traffic that Artery has not seen, because it quarantines a node that stays unused. */
  public void touch() {
    association.associationState().lastUsedTimestamp().set(System.nanoTime());
  }
}
