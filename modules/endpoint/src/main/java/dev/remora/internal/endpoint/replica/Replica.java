package dev.remora.internal.endpoint.replica;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.endpoint.replica.PeerMessage.Accept;
import dev.remora.internal.endpoint.replica.PeerMessage.Accepted;
import dev.remora.internal.endpoint.replica.PeerMessage.Answered;
import dev.remora.internal.endpoint.replica.PeerMessage.Append;
import dev.remora.internal.endpoint.replica.PeerMessage.Appended;
import dev.remora.internal.endpoint.replica.PeerMessage.Expelled;
import dev.remora.internal.endpoint.replica.PeerMessage.Install;
import dev.remora.internal.endpoint.replica.PeerMessage.Installed;
import dev.remora.internal.endpoint.replica.PeerMessage.Mood;
import dev.remora.internal.endpoint.replica.PeerMessage.Ping;
import dev.remora.internal.endpoint.replica.PeerMessage.Pong;
import dev.remora.internal.endpoint.replica.PeerMessage.Prepare;
import dev.remora.internal.endpoint.replica.PeerMessage.Promise;
import dev.remora.internal.endpoint.replica.PeerMessage.Standing;
import dev.remora.internal.endpoint.replica.PeerMessage.Submit;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One node's replica of the table of names. Each request takes effect at one moment between its
 * call and its answer, whatever fails. Its owner calls {@link #tick} every {@link #TICK}.
 */
public final class Replica {
  public static final Duration TICK = Duration.ofMillis(250);

  /** A view that an operator has forced is above all that the others could have reached. */
  private static final long FORCED_STEP = 1L << 32;

  /** Gets the end of a request. */
  public interface Reply {
    /** For a write, it may come long after {@link #onLate}. */
    void onAnswer(Answer answer);

    /**
     * No answer has come in time. {@code mayApply}: the write may have been applied, or may still
     * be.
     */
    void onLate(boolean mayApply);
  }

  private final Surroundings around;
  private final Liveness liveness;
  private final Follower follower;
  private final Requests requests;
  private final Succession succession;

  /** This node's own writes about other nodes that have no answer yet. */
  private final Set<Command> underWay = new HashSet<>();

  private @Nullable View view;
  private @Nullable Election election;
  private @Nullable Sequencer sequencer;
  private Mood mood = Mood.STAYING;
  private boolean active;
  private long ticks;

  /**
   * Starts without a view.
   *
   * @param peerPatience how long a node may be silent before the others go on without it
   * @param requestPatience how long a request waits for its answer
   */
  public Replica(Surroundings around, Duration peerPatience, Duration requestPatience) {
    this.around = around;
    liveness = new Liveness(around, peerPatience);
    follower = new Follower(around, this::onCommitted);
    succession = new Succession(around, liveness, this::standingOf);
    requests = new Requests(around, requestPatience);
  }

  /**
   * It may hold a write that is still to be undone, and may be out of date unless {@link
   * #isServing}.
   */
  public Table table() {
    return follower.table();
  }

  /** Whether requests can be expected to get their answers. */
  public boolean isServing() {
    return view != null
        && active
        && (view.leader().equals(around.self()) || liveness.heard(view.leader()).isPresent())
        && requireNonNull(election).isQuorum(answering());
  }

  public boolean leads() {
    return sequencer != null && isServing();
  }

  /** The nodes of the view, as far as this one knows. */
  public List<NodeKey> viewNodes() {
    return view == null ? List.of() : view.nodes();
  }

  /** The nodes of the view that answer, and are not leaving. */
  public List<NodeKey> stayers() {
    return viewNodes().stream()
        .filter(it -> standingOf(it).filter(known -> known.mood() == Mood.STAYING).isPresent())
        .toList();
  }

  /** Whether the node has answered lately. */
  public boolean hears(NodeKey node) {
    return node.equals(around.self()) || liveness.heard(node).isPresent();
  }

  /** Whether the node has had time to answer, and does not. */
  public boolean isSilent(NodeKey node) {
    return !hears(node) && !liveness.isNew(node);
  }

  /** Whether any node of the view still gets answers from that one. */
  public boolean isHeardByAny(NodeKey node) {
    return viewNodes().stream()
        .anyMatch(
            it -> standingOf(it).filter(known -> !known.unheard().contains(node)).isPresent());
  }

  public boolean isDead(NodeKey node) {
    return liveness.isDead(node);
  }

  public boolean isGone(NodeKey node) {
    return liveness.isGone(node);
  }

  public Duration silenceOf(NodeKey node) {
    return liveness.silenceOf(node);
  }

  public void setMood(Mood next) {
    mood = next;
    reconsider();
  }

  public Mood mood() {
    return mood;
  }

  /** {@code id} is random. A {@link Command.Cancel} is never given up. */
  public void submit(long id, Command command, Reply reply) {
    requests.add(id, command, reply);
  }

  public void tick() {
    liveness.tick(watched());
    if (++ticks % 2 == 0) {
      ping();
    }
    if (election != null) {
      election.tick();
    }
    if (sequencer != null && ticks % 2 == 0) {
      sequencer.resend();
    }
    requests.tick();
    reconsider();
  }

  /** Pekko's cluster has changed. */
  public void onMembers() {
    ping();
    reconsider();
  }

  /** That node's process has certainly ended. */
  public void onDead(NodeKey node) {
    liveness.onDead(node, election != null && election.hasVotedForAnother());
    reconsider();
  }

  public void onRemoved(NodeKey node) {
    liveness.onRemoved(node);
    reconsider();
  }

  /**
   * Gives up a node that has no seat and holds nothing. That takes a write, so a leader that has
   * been cut off gives up nobody. Once it has been applied, the node {@link #isGone}.
   */
  public void expel(NodeKey node) {
    submitOnce(new Command.Expel(node));
  }

  /** The answering node with a newer table than this one's, if there is one. */
  public Optional<NodeKey> newerReplica() {
    Comparator<Standing> age =
        Comparator.comparingLong(Standing::installed).thenComparingLong(Standing::writes);
    return watched().stream()
        .filter(
            it ->
                liveness.heard(it).filter(known -> age.compare(known, standing()) > 0).isPresent())
        .findFirst();
  }

  /**
   * Takes an operator's word that the nodes which do not answer are dead, and returns them. The
   * cluster goes on from this table.
   */
  public List<NodeKey> recover() {
    List<NodeKey> silent = watched().stream().filter(it -> !hears(it)).toList();
    boolean served = isServing();
    silent.forEach(it -> liveness.onDead(it, true));
    if (!served) {
      long number = (view == null ? 0 : view.number()) + FORCED_STEP;
      adopt(
          new View(
              view == null ? around.randomLong() : view.cluster(),
              number,
              List.of(new View.Seat(around.self(), number))));
    }
    reconsider();
    return silent;
  }

  public void onMessage(NodeKey from, PeerMessage message) {
    if (liveness.isGone(from)) {
      if (message instanceof Ping) {
        around.send(from, new Expelled());
      }
      return;
    }
    switch (message) {
      case Ping ping -> {
        learn(ping.view());
        around.send(from, new Pong(ping.sentNanos(), liveness.onPing(from), standing()));
      }
      case Pong pong -> {
        learn(pong.standing().view());
        liveness.onPong(from, pong, view);
        reconsider();
      }
      case Expelled _ -> {
        if (!isServing()) {
          around.onExpelled();
        }
      }
      case Submit(Request request) ->
          Optional.ofNullable(sequencer).ifPresent(it -> it.onSubmit(from, unlessSeated(request)));
      case Answered(Answer answer) -> requests.onAnswer(answer);
      default -> onMessageOfView(from, message);
    }
  }

  /** A node may have come back while the write that expels it was on its way. */
  private Request unlessSeated(Request request) {
    return request.command() instanceof Command.Expel(NodeKey node) && viewNodes().contains(node)
        ? new Request(request.id(), request.floor(), new Command.Cancel())
        : request;
  }

  private void onMessageOfView(NodeKey from, PeerMessage message) {
    View present = view;
    if (present == null || !present.has(from) || !present.has(around.self())) {
      return;
    }
    long number = present.number();
    Election voting = requireNonNull(election);
    switch (message) {
      case Prepare it when it.view() == number -> voting.onPrepare(from, it);
      case Promise it when it.view() == number -> voting.onPromise(from, it);
      case Accept it when it.view() == number -> voting.onAccept(from, it);
      case Accepted it when it.view() == number -> voting.onAccepted(from, it);
      case Install it when it.view() == number -> follower.onInstall(from, it);
      case Append it when it.view() == number -> follower.onAppend(from, it);
      case Installed it when it.view() == number && sequencer != null ->
          sequencer.onInstalled(from, it.part());
      case Appended it when it.view() == number && sequencer != null ->
          sequencer.onAppended(from, it.round());
      default -> {}
    }
  }

  private void learn(@Nullable View other) {
    if (other != null
        && (view == null
            || (other.cluster() == view.cluster() && other.number() > view.number()))) {
      adopt(other);
    }
  }

  /**
   * From here on this node acknowledges nothing of the old view, which therefore answers nothing
   * more.
   */
  private void adopt(View next) {
    view = next;
    active = false;
    election =
        new Election(
            around, liveness, next, () -> succession.successorOf(next, table()), this::adopt);
    liveness.onNewView();
    follower.onNewView(next);
    requests.pause();
    ping();
    sequencer =
        next.leader().equals(around.self())
            ? new Sequencer(around, next, follower.table(), this::onCommitted)
            : null;
    if (sequencer != null) {
      sequencer.start();
    }
  }

  private void onCommitted() {
    active = true;
    table().expelled().forEach(liveness::onRemoved);
    requests.onCommitted(requireNonNull(view).leader(), follower.table().writes());
    around.onCommitted(follower.table());
  }

  private void reconsider() {
    View present = view;
    if (present == null) {
      // Only the oldest member may found the table, and only if no other has one.
      if (around.isOldest()
          && around.members().stream()
              .allMatch(
                  it ->
                      isGone(it)
                          || liveness
                              .heard(it)
                              .filter(known -> known.view() == null)
                              .isPresent())) {
        adopt(new View(around.randomLong(), 1, List.of(new View.Seat(around.self(), 1))));
      }
      return;
    }
    Election voting = requireNonNull(election);
    if (succession.isProposer(present)
        && voting.isQuorum(answering())
        && (voting.isVoting()
            || !succession.successorOf(present, table()).seats().equals(present.seats())
            || present.nodes().stream()
                .anyMatch(
                    it ->
                        liveness
                            .heard(it)
                            .filter(known -> known.voting() && present.equals(known.view()))
                            .isPresent()))) {
      voting.propose();
    }
    if (leads()) {
      table().holders().stream()
          .filter(this::isGone)
          .map(Command.Forget::new)
          .toList()
          .forEach(this::submitOnce);
    }
  }

  private void submitOnce(Command command) {
    if (!underWay.add(command)) {
      return;
    }
    submit(
        around.randomLong(),
        command,
        new Reply() {
          @Override
          public void onAnswer(Answer answer) {
            underWay.remove(command);
          }

          @Override
          public void onLate(boolean mayApply) {}
        });
  }

  private List<NodeKey> answering() {
    return viewNodes().stream().filter(it -> hears(it) || liveness.isNew(it)).toList();
  }

  private Optional<Standing> standingOf(NodeKey node) {
    return node.equals(around.self()) ? Optional.of(standing()) : liveness.heard(node);
  }

  private Standing standing() {
    return new Standing(
        view,
        follower.installed(),
        table().writes(),
        mood,
        election != null && election.isVoting(),
        watched().stream().filter(it -> !hears(it)).toList());
  }

  /** The other nodes that matter. The owner calls {@link #onDead} for those whose processes end. */
  public Set<NodeKey> watched() {
    Set<NodeKey> all = new LinkedHashSet<>(viewNodes());
    all.addAll(around.members());
    all.addAll(table().holders());
    all.remove(around.self());
    return all;
  }

  private void ping() {
    watched().stream()
        .filter(it -> !liveness.isDead(it))
        .forEach(it -> around.send(it, new Ping(around.nanoTime(), view)));
  }
}
