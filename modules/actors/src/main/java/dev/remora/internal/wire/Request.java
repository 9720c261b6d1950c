package dev.remora.internal.wire;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.remora.RdmaManager;
import dev.remora.RdmaOp;
import dev.remora.RdmaPolled;
import dev.remora.RdmaResult;
import dev.remora.RdmaTicket;
import java.util.List;
import org.apache.pekko.actor.typed.ActorRef;

/** The messages that users send to a manager. */
@JsonIgnoreProperties(ignoreUnknown = true)
public sealed interface Request extends RdmaManager.Command {
  /** See {@link RdmaManager#run}. */
  record Run(RdmaOp op, ActorRef<RdmaResult> replyTo) implements Request {}

  /** See {@link RdmaManager#submit}. */
  record Submit(RdmaOp op, ActorRef<RdmaTicket> replyTo) implements Request {}

  /** See {@link RdmaManager#poll}. */
  record Poll(List<RdmaTicket> tickets, ActorRef<RdmaPolled> replyTo) implements Request {}
}
