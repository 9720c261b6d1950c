package dev.remora;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.util.List;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.annotation.InternalApi;

/** Not for users: it may change in any release. It is what {@link RdmaManager} makes. */
@InternalApi
@JsonIgnoreProperties(ignoreUnknown = true)
public sealed interface RdmaRequest extends RdmaManager.Command {
  /** See {@link RdmaManager#run}. */
  record Run(RdmaOp op, ActorRef<RdmaResult> replyTo) implements RdmaRequest {}

  /** See {@link RdmaManager#submit}. */
  record Submit(RdmaOp op, ActorRef<RdmaTicket> replyTo) implements RdmaRequest {}

  /** See {@link RdmaManager#poll}. */
  record Poll(List<RdmaTicket> tickets, ActorRef<RdmaPolled> replyTo) implements RdmaRequest {}
}
