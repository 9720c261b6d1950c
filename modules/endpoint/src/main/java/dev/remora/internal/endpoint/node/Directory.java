package dev.remora.internal.endpoint.node;

import dev.remora.internal.endpoint.Problem;
import dev.remora.internal.endpoint.Protocol;
import dev.remora.internal.endpoint.Protocol.Locate;
import dev.remora.internal.endpoint.Protocol.Located;
import dev.remora.internal.endpoint.Protocol.Refused;
import java.util.List;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** Tells clients and starting nodes of the cluster's members. */
final class Directory {
  private Directory() {}

  static Behavior<Locate> create(Roster roster) {
    return Behaviors.receiveMessage(
        request -> {
          request
              .replyTo()
              .tell(
                  request.version() == Protocol.VERSION
                      ? new Located(
                          Protocol.VERSION, roster.isMember() ? roster.peers() : List.of())
                      : new Refused(
                          Problem.Kind.OTHER, Protocol.otherRelease(roster.self().address())));
          return Behaviors.same();
        });
  }
}
