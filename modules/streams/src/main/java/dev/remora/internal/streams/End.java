package dev.remora.internal.streams;

import static java.util.Objects.requireNonNull;

import dev.remora.Rdma;
import dev.remora.RdmaArrival;
import dev.remora.RdmaException;
import dev.remora.RdmaInbox;
import dev.remora.RdmaRegion;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.apache.pekko.Done;
import org.apache.pekko.actor.ActorIdentity;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.Identify;
import org.apache.pekko.actor.Terminated;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.stream.Materializer;
import org.apache.pekko.stream.RemoteStreamRefActorTerminatedException;
import org.apache.pekko.stream.Shape;
import org.apache.pekko.stream.StreamRefSubscriptionTimeoutException;
import org.apache.pekko.stream.stage.AsyncCallback;
import org.apache.pekko.stream.stage.GraphStageLogic;
import org.jspecify.annotations.Nullable;
import scala.runtime.BoxedUnit;

/**
 * What sender and receiver share: finding the partner, noticing its loss, and holding a ring.
 *
 * <p>The end that made the ref is the origin. Its partner is the first end that signals to it.
 */
abstract class End extends GraphStageLogic {
  final StreamSettings settings;
  final Rdma rdma;
  final Line line;

  private final ExtendedActorSystem system;
  private final StageActor actor;
  private final @Nullable String origin;
  private @Nullable Cancellable heartbeat;
  private @Nullable CompletionStage<RdmaRegion> allocation;
  private boolean listening;
  private long stepped;
  private boolean heard;
  private boolean hungUp;
  private Signal.@Nullable Stop farewell;

  /**
   * Silence is counted in beats and not in time, so that a pause of this node is not blamed on the
   * partner.
   */
  private long silentBeats;

  /** {@code origin} is null for the origin itself. */
  End(Shape shape, Materializer materializer, @Nullable String origin, Signal first) {
    super(shape);
    this.origin = origin;
    system = (ExtendedActorSystem) materializer.system();
    settings = StreamSettingsId.INSTANCE.get(system);
    rdma = Rdma.get(system);
    actor =
        getEagerStageActor(
            materializer,
            message -> {
              onMessage(message._1(), message._2());
              return BoxedUnit.UNIT;
            });
    line = new Line(actor.ref(), first);
  }

  /** Handles a signal from the partner, other than a failure. */
  abstract void onSignal(Signal signal);

  /** Handles a position that the partner has sent through the inbox. */
  abstract void onPosition(long position);

  /** The stage is about to fail. */
  void onFailure(Throwable cause) {}

  /** The actor path that a ref to this end holds. */
  final String path() {
    return actor
        .ref()
        .path()
        .toSerializationFormatWithAddress(system.provider().getDefaultAddress());
  }

  @Override
  public final void preStart() {
    // The partner must still be served, or told, after this end's port has closed.
    setKeepGoing(true);
    if (origin != null) {
      ActorRef partner = system.provider().resolveActorRef(origin);
      // Watched until it answers, so that a missing origin fails the stream at once.
      actor.watch(partner);
      // Pekko drops a watch outside the cluster, but answers Identify for an actor that has
      // stopped.
      partner.tell(new Identify(origin), actor.ref());
      pairWith(partner);
    }
    AsyncCallback<Done> beat = createAsyncCallback(_ -> onBeat());
    Runnable task =
        () -> {
          line.repeat();
          beat.invoke(Done.done());
        };
    Duration interval = settings.heartbeatInterval();
    heartbeat =
        system.scheduler().scheduleWithFixedDelay(interval, interval, task, system.dispatcher());
  }

  /** Runs however the stage ends, also when its materializer is shut down. */
  @Override
  public void postStop() {
    hangUp("it was stopped abruptly, as by a shutdown of its materializer or node");
    if (allocation != null) {
      allocation.thenAccept(RdmaRegion::release);
    }
  }

  /** Allocates this end's ring, on the first call only. */
  final void allocateOnce(long bytes, Consumer<RdmaRegion> then) {
    if (allocation == null) {
      allocation = rdma.allocate(bytes);
      whenDone(allocation, then);
    }
  }

  /**
   * Opens an inbox once the stream has filled its ring, since a shorter stream would not repay the
   * cost. The inbox closes with this stage's actor. Without an inbox, positions keep going over
   * remoting.
   */
  final void listenIfLong(Ring ring, long fetched) {
    if (!listening && fetched >= ring.capacity()) {
      listening = true;
      rdma.openInbox(Shortcut.INBOX, Adapter.toTyped(actor.ref()))
          .thenAccept(inbox -> line.send(new Signal.Listening(inbox)));
    }
  }

  /** Runs {@code then} inside this stream stage, or fails the stream if {@code stage} fails. */
  final <T> void whenDone(CompletionStage<T> stage, Consumer<T> then) {
    AsyncCallback<Runnable> inStage = createAsyncCallback(Runnable::run);
    stage.whenComplete(
        (value, thrown) ->
            inStage.invoke(
                thrown == null
                    ? () -> then.accept(value)
                    : () -> abort(RdmaException.from(thrown))));
  }

  /** Tells the partner that this end takes no further part, and stops listening to it. */
  final void hangUp(@Nullable String failure) {
    if (!hungUp) {
      hungUp = true;
      if (heartbeat != null) {
        heartbeat.cancel();
      }
      farewell = new Signal.Stop(failure);
      line.say(farewell);
    }
  }

  final void abort(Throwable cause) {
    hangUp(Signal.describe(cause));
    onFailure(cause);
    failStage(cause);
  }

  private void pairWith(ActorRef partner) {
    line.connect(partner);
    line.repeat();
  }

  private void onMessage(ActorRef from, Object message) {
    if (message instanceof Signal signal) {
      if (line.partner() == null) {
        pairWith(from);
      }
      if (from.equals(line.partner())) {
        onPartner(from, signal);
      } else if (!(signal instanceof Signal.Stop)) {
        from.tell(
            new Signal.Stop("its ref has been used already; make a new ref for each use"),
            actor.ref());
      }
    } else if (message instanceof RdmaArrival step) {
      stepped += step.immediate().orElseThrow();
      step.release();
      if (!hungUp) {
        onPosition(stepped);
      }
    } else if (isEndOfOrigin(message) && !heard && !hungUp) {
      lose(
          "is gone: its ref has been used already or has timed out, or its node has stopped; make a"
              + " new ref for each use");
    }
  }

  private static boolean isEndOfOrigin(Object message) {
    return message instanceof Terminated
        || (message instanceof ActorIdentity identity && identity.getActorRef().isEmpty());
  }

  private void onPartner(ActorRef partner, Signal signal) {
    if (!heard && origin != null) {
      actor.unwatch(partner);
    }
    heard = true;
    silentBeats = 0;
    if (hungUp) {
      if (!(signal
          instanceof Signal.Stop)) { // The partner has missed this end's Stop, or not had it yet.
        line.send(requireNonNull(farewell));
      }
      return;
    }
    if (signal instanceof Signal.Stop(String failure) && failure != null) {
      lose("failed: " + failure);
    } else if (signal instanceof Signal.Listening(RdmaInbox inbox)) {
      line.take(new Shortcut(rdma, inbox, line::repeat));
    } else {
      onSignal(signal);
    }
  }

  private void onBeat() {
    boolean paired = line.partner() != null;
    Duration limit = paired ? settings.peerTimeout() : settings.subscriptionTimeout();
    if (hungUp || settings.heartbeatInterval().multipliedBy(silentBeats++).compareTo(limit) < 0) {
      return;
    }
    if (paired) {
      lose(
          "has been silent for %d ms; if its node is only slow, raise remora.streams.peer-timeout"
              .formatted(limit.toMillis()));
    } else {
      abort(
          new StreamRefSubscriptionTimeoutException(
              "nobody used this stream's ref within %d ms; use it sooner, or raise remora.streams.subscription-timeout"
                  .formatted(limit.toMillis())));
    }
  }

  /** Fails the stream because the other end has failed or is lost. */
  final void lose(String what) {
    abort(
        new RemoteStreamRefActorTerminatedException(
            "the stream's other end, on "
                + requireNonNull(line.partner()).path().address()
                + ", "
                + what));
  }
}
