package dev.remora.internal.wire;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaResult;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.model.Publication;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the nodes of a broadcast or a publication say to each other. Any of these may be lost or
 * come twice.
 *
 * <p>{@code id} names the publication. {@code copy} is the random number of one source or target.
 * That of the source is the id.
 */
@SuppressWarnings("ArrayRecordComponent") // The arrays are never changed or compared.
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonTypeInfo(
    use = JsonTypeInfo.Id.NAME,
    property = "type",
    defaultImpl = BroadcastMessage.Unknown.class)
@JsonSubTypes({
  @JsonSubTypes.Type(value = BroadcastMessage.Invite.class, name = "invite"),
  @JsonSubTypes.Type(value = BroadcastMessage.Report.class, name = "report"),
  @JsonSubTypes.Type(value = BroadcastMessage.Noted.class, name = "noted"),
  @JsonSubTypes.Type(value = BroadcastMessage.Plan.class, name = "plan"),
  @JsonSubTypes.Type(value = BroadcastMessage.End.class, name = "end"),
  @JsonSubTypes.Type(value = BroadcastMessage.Leave.class, name = "leave"),
  @JsonSubTypes.Type(value = BroadcastMessage.Want.class, name = "want"),
  @JsonSubTypes.Type(value = BroadcastMessage.Have.class, name = "have"),
  @JsonSubTypes.Type(value = BroadcastMessage.Lack.class, name = "lack"),
  @JsonSubTypes.Type(value = BroadcastMessage.Spoilt.class, name = "spoilt"),
  @JsonSubTypes.Type(value = BroadcastMessage.Seek.class, name = "seek"),
  @JsonSubTypes.Type(value = BroadcastMessage.Found.class, name = "found"),
  @JsonSubTypes.Type(value = BroadcastMessage.Withdraw.class, name = "withdraw"),
  @JsonSubTypes.Type(value = BroadcastMessage.Withdrawing.class, name = "withdrawing")
})
public sealed interface BroadcastMessage {

  /** How far a copy is. */
  enum Stage {
    /** It has no memory yet. */
    PREPARING,
    /** It asks for its first {@link Plan}. */
    JOINING,
    FETCHING,
    /** Its sources have failed, and it asks for a plan of whole copies. */
    STARVING,
    /** It has a result. */
    ENDED
  }

  /** When a {@link Want} is answered, if none of its blocks is there. */
  enum Urge {
    LATER,
    /** Now, and again as they come. */
    NOW,
    /** Now only. The asker would race this source against its present one. */
    PROBE
  }

  /**
   * A copy to get blocks from.
   *
   * @param near whether it may be tried in place of a source that is only slow
   */
  @JsonIgnoreProperties(ignoreUnknown = true)
  record Source(NodeId node, long copy, boolean near) {}

  /** Asks a target's node to fetch a broadcast. It is sent again until that node reports. */
  record Invite(Publication publication, long copy, RdmaBuffer target, long timeoutNanos)
      implements BroadcastMessage {}

  /**
   * From a copy to its tracker, at each new stage and twice a second until it has ended.
   *
   * @param host the same for nodes that share memory
   * @param without the copies that are of no use to it
   */
  record Report(
      long id,
      long copy,
      long host,
      Stage stage,
      long bytes,
      List<Long> without,
      @Nullable RdmaResult result)
      implements BroadcastMessage {}

  /** The tracker has the copy's result. */
  record Noted(long copy) implements BroadcastMessage {}

  /**
   * The sources of a copy's even blocks and of its odd ones, the best first. Empty if there is
   * none.
   */
  record Plan(long copy, List<Source> even, List<Source> odd) implements BroadcastMessage {}

  /** The sender has no such publication, or not any more. It is answered by {@link Leave}. */
  record End(long id, long copy) implements BroadcastMessage {}

  /** The copy serves nobody any more. */
  record Leave(long id, long copy) implements BroadcastMessage {}

  /**
   * Asks which of the blocks {@code first}, {@code first + stride} and so on a copy has, and to be
   * told of the next ones as they come. The answers repeat {@code asker} and {@code token}.
   */
  record Want(long copy, long asker, int token, int first, int stride, Urge urge)
      implements BroadcastMessage {}

  /** As many of the wanted blocks as there are checksums can be read from the buffer. */
  record Have(long asker, int token, int first, int[] checksums, RdmaBuffer buffer)
      implements BroadcastMessage {}

  /** There is no such copy. */
  record Lack(long asker, int token) implements BroadcastMessage {}

  /** A block of the receiver's copy does not match its checksum. */
  record Spoilt(long copy) implements BroadcastMessage {}

  /** Asks any member whether it has a whole copy, since the publisher does not answer. */
  record Seek(long id, long copy) implements BroadcastMessage {}

  /** Answers {@link Seek}. */
  record Found(long copy, boolean whole) implements BroadcastMessage {}

  /** Ends a publication. It is sent again until the answer says that it is done. */
  record Withdraw(long id) implements BroadcastMessage {}

  /** Answers {@link Withdraw}. */
  record Withdrawing(long id, boolean done) implements BroadcastMessage {}

  /** A message of a newer node, which is ignored. */
  record Unknown() implements BroadcastMessage {}
}
