package dev.remora.internal.endpoint.replica;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What replicas say to each other. Any of these may be lost, late or repeated. {@code view} is a
 * view's number.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
  @JsonSubTypes.Type(value = PeerMessage.Ping.class, name = "ping"),
  @JsonSubTypes.Type(value = PeerMessage.Pong.class, name = "pong"),
  @JsonSubTypes.Type(value = PeerMessage.Expelled.class, name = "expelled"),
  @JsonSubTypes.Type(value = PeerMessage.Prepare.class, name = "prepare"),
  @JsonSubTypes.Type(value = PeerMessage.Promise.class, name = "promise"),
  @JsonSubTypes.Type(value = PeerMessage.Accept.class, name = "accept"),
  @JsonSubTypes.Type(value = PeerMessage.Accepted.class, name = "accepted"),
  @JsonSubTypes.Type(value = PeerMessage.Install.class, name = "install"),
  @JsonSubTypes.Type(value = PeerMessage.Installed.class, name = "installed"),
  @JsonSubTypes.Type(value = PeerMessage.Append.class, name = "append"),
  @JsonSubTypes.Type(value = PeerMessage.Appended.class, name = "appended"),
  @JsonSubTypes.Type(value = PeerMessage.Submit.class, name = "submit"),
  @JsonSubTypes.Type(value = PeerMessage.Answered.class, name = "answered")
})
public sealed interface PeerMessage {

  /** Whether a node means to stay. */
  enum Mood {
    STAYING,
    /** It hands over its values, and takes no new ones. */
    LEAVING,
    /** It wants to be out of the view. */
    DONE
  }

  /** Orders the tries to agree on one view's successor. */
  record Ballot(long round, long uid) implements Comparable<Ballot> {
    @Override
    public int compareTo(Ballot other) {
      return round == other.round ? Long.compare(uid, other.uid) : Long.compare(round, other.round);
    }
  }

  /**
   * What a node says of itself.
   *
   * @param installed the number of the last view whose table it has taken; zero for none
   * @param voting whether it has promised a ballot for its view's successor
   * @param unheard the nodes that it gets no answer from
   */
  record Standing(
      @Nullable View view,
      long installed,
      long writes,
      Mood mood,
      boolean voting,
      List<NodeKey> unheard) {}

  /** {@code sentNanos} is on the sender's own clock, and comes back. */
  record Ping(long sentNanos, @Nullable View view) implements PeerMessage {}

  /**
   * For {@code leaseNanos}, the sender accepts no view that the receiver has not been asked about.
   */
  record Pong(long sentNanos, long leaseNanos, Standing standing) implements PeerMessage {}

  /** The sender's cluster has given the receiver up. */
  record Expelled() implements PeerMessage {}

  /** The first phase of Paxos, among the view's nodes. */
  record Prepare(long view, Ballot ballot) implements PeerMessage {}

  /** Answers {@link Prepare}. The ballot is a higher one if that was refused. */
  record Promise(long view, Ballot ballot, @Nullable Ballot acceptedBallot, @Nullable View accepted)
      implements PeerMessage {}

  /** The second phase. {@code asked} are the nodes that have promised this ballot. */
  record Accept(long view, Ballot ballot, View next, List<NodeKey> asked) implements PeerMessage {}

  /** Answers {@link Accept}. */
  record Accepted(long view, Ballot ballot) implements PeerMessage {}

  /** One part of the leader's table, with which a view begins. */
  record Install(
      long view,
      int part,
      boolean last,
      long writes,
      List<Entry> entries,
      List<Answer> answers,
      List<NodeKey> expelled)
      implements PeerMessage {}

  /** Answers {@link Install}. */
  record Installed(long view, int part) implements PeerMessage {}

  /** The next writes, or none. It also says that all nodes have the rounds before it. */
  record Append(long view, long round, List<Request> writes) implements PeerMessage {}

  /** Answers {@link Append}. */
  record Appended(long view, long round) implements PeerMessage {}

  /** For the leader. */
  record Submit(Request request) implements PeerMessage {}

  /** Answers {@link Submit}. */
  record Answered(Answer answer) implements PeerMessage {}
}
