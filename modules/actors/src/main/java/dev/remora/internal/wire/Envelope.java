package dev.remora.internal.wire;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.remora.RdmaManager;
import dev.remora.internal.model.NodeId;

/**
 * A message from one manager to another. All but its body is the same in every version of the
 * protocol.
 *
 * @param oldest the first version of the protocol that the sender speaks
 * @param newest the last such version
 * @param to the incarnation that it is meant for; another one at that address does not act on it
 * @param bySelection whether this copy was sent to an actor selection, and not to an actor ref
 * @param takesSelections whether actor selections reach the sender's manager
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record Envelope(
    int oldest,
    int newest,
    NodeId from,
    long to,
    Wire body,
    boolean bySelection,
    boolean takesSelections)
    implements RdmaManager.Command {
  /** For a {@link Wire.Hello}, whose sender does not know the incarnation yet. */
  public static final long ANY_INCARNATION = 0;
}
