package dev.remora.internal.remoting.pekko;

import org.apache.pekko.actor.ActorPath;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ActorSelectionMessage;
import org.apache.pekko.actor.RootActorPath;
import org.apache.pekko.actor.SelectChildName;
import org.apache.pekko.actor.SelectionPathElement;
import org.apache.pekko.dispatch.sysmsg.DeathWatchNotification;
import org.apache.pekko.dispatch.sysmsg.SystemMessage;
import org.apache.pekko.remote.PriorityMessage;
import org.apache.pekko.remote.artery.ArteryMessage;
import org.jspecify.annotations.Nullable;

/**
 * Says which way a message may go. An ordinary message's recipient decides that, and never its type
 * or size, so that the messages between two actors stay in order.
 */
public final class Destinations {
  private Destinations() {}

  /** Whether the message becomes a {@code Terminated}, which must not overtake earlier messages. */
  public static boolean announcesTermination(Object message) {
    return message instanceof DeathWatchNotification;
  }

  /**
   * Whether the message lets the cluster remove this node, which terminates all its actors for
   * their watchers.
   */
  public static boolean announcesExit(Object message) {
    // By name, because the class is private to the cluster module.
    return message instanceof ActorSelectionMessage selection
        && selection
            .msg()
            .getClass()
            .getName()
            .equals("org.apache.pekko.cluster.InternalClusterAction$ExitingConfirmed");
  }

  /** True for system messages, heartbeats, the cluster's own protocol, and Remora's. */
  public static boolean staysOnArtery(Object message, ActorRef recipient) {
    if (message instanceof SystemMessage
        || message instanceof ArteryMessage
        || message instanceof PriorityMessage) {
      return true;
    }
    String first = "";
    String second = "";
    for (ActorPath path = recipient.path();
        !(path instanceof RootActorPath);
        path = path.parent()) {
      second = first;
      first = path.name();
    }
    if (message instanceof ActorSelectionMessage selection) {
      if (selection.msg() instanceof PriorityMessage) {
        return true;
      }
      var elements = selection.elements().iterator();
      first = first.isEmpty() && elements.hasNext() ? elements.next().toString() : first;
      second = second.isEmpty() && elements.hasNext() ? elements.next().toString() : second;
    }
    return switch (first) {
      case "system" ->
          switch (second) {
            case "cluster", "remote-watcher", "remora", "remora-remoting" -> true;
            default -> false;
          };
      // The daemon that creates remotely deployed actors.
      case "remote" -> second.isEmpty();
      default -> false;
    };
  }

  /** The last name in the paths of the actors that get the message, or null if it may be any. */
  public static @Nullable String recipientName(Object message, ActorRef recipient) {
    if (message instanceof ActorSelectionMessage selection && !selection.elements().isEmpty()) {
      SelectionPathElement last = selection.elements().last();
      return last instanceof SelectChildName child ? child.name() : null;
    }
    return recipient.path().name();
  }
}
