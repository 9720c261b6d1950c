package dev.remora.internal.peer;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.runtime.Actor;
import dev.remora.internal.runtime.Asking;
import dev.remora.internal.runtime.Blocking;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Settings;
import dev.remora.internal.runtime.SpinningExecutor;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.local.LocalLink;
import dev.remora.internal.transport.queue.TransferQueue;
import dev.remora.internal.transport.spi.Link;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/**
 * Owns the link to one node, with its backlog: every post and poll happens here.
 *
 * <p>It polls by messaging itself. After {@code remora.spin} without progress it arms the link and
 * waits to be woken. It outlives its links, and asks its {@link Peer} for one when it has work.
 *
 * <p>Closing or querying a link waits for the kernel, so another thread takes over the queue and
 * its link for that. Messages wait until they are back.
 */
public final class QueuePair extends Actor<QueuePair.Command> {
  /** A message for this actor. */
  public sealed interface Command
      permits Tasks, Open, Drop, AskState, Attach, ConnectFailed, Close, Crashed, Pump {}

  /** One task, or several. */
  public sealed interface Tasks extends Command permits Task, Many {
    void forEach(Consumer<Task> action);
  }

  /** Tasks that are all queued before any is posted. */
  public record Many(List<Task> tasks) implements Tasks {
    @Override
    public void forEach(Consumer<Task> action) {
      tasks.forEach(action);
    }
  }

  /** Gets a link even if there is no work, or says that the present one is healthy. */
  record Open() implements Command {}

  /** Closes the link, whose other end is gone. */
  record Drop(String why) implements Command {}

  /** Asks for the link's state, if there is a link. */
  record AskState(CompletableFuture<Optional<String>> reply) implements Command, Asking {}

  /** Hands over a connected link. */
  record Attach(Link link) implements Command {}

  /** No link could be made, so the tasks that wait for one fail. */
  record ConnectFailed(TransportException why) implements Command {}

  /** Fails all tasks, and stops once the route, which must be closed, is empty. */
  public record Close() implements Command {}

  /** A handler threw just as another thread took over the queue. */
  private record Crashed(TransportException why) implements Command {}

  private enum Pump implements Command, DeadLetterSuppression {
    AGAIN,
    WOKEN,
    DEADLINE
  }

  /** Where links come from. */
  interface LinkSource {
    /** Is answered with one {@link Attach} or {@link ConnectFailed}, unless the route closes. */
    void requestLink();

    /** Answers {@link Open} when there is a link already. */
    default void linkWorks() {}

    /** {@code unfit}: the link worked, but its transport cannot do some of the work. */
    void linkLost(String why, boolean unfit);
  }

  private static final long LONGEST_TIMER_NANOS = TimeUnit.HOURS.toNanos(1);

  /** How long the mailbox's other messages, such as a timer's, may have to wait. */
  private static final long LONGEST_TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  /** How long other actors may have to wait. Each change of actor starts with cold caches. */
  private static final long SHARED_TURN_NANOS = TimeUnit.MICROSECONDS.toNanos(80);

  /** Before any deadline of a task that is still open. */
  private static final long LONG_AGO_NANOS = TimeUnit.DAYS.toNanos(1);

  private final Route route;
  private final LinkSource links;
  private final TransferQueue queue;
  private final long spinNanos;
  private final long graceNanos;
  private final Executor blocking;
  private final Deque<Command> stash = new ArrayDeque<>();
  private final ActorRef<Command> self;
  private final Runnable wake;
  private final Runnable pumpLater = afterOthers(Pump.AGAIN);
  private final Consumer<Task> add = this::add;
  private boolean linkRequested;
  private boolean pumpQueued;
  private boolean closing;
  private long lastProgressNanos;
  private @Nullable Cancellable timer;
  private long timerDueNanos;

  /** The call for which another thread has the queue, or null while this actor has it. */
  private @Nullable CompletableFuture<?> away;

  private QueuePair(
      ActorContext<Command> context, Settings settings, Route route, LinkSource links) {
    super(context);
    this.route = route;
    this.links = links;
    this.graceNanos = settings.timeoutGrace().toNanos();
    this.queue = new TransferQueue(graceNanos, settings.transports().size() > 1);
    this.blocking = Blocking.executorOf(context.getSystem());
    this.spinNanos = settings.spin().toNanos();
    this.self = context.getSelf();
    this.wake = () -> self.tell(Pump.WOKEN);
    route.leadTo(self);
  }

  static Behavior<Command> create(Settings settings, Route route, LinkSource links) {
    return Behaviors.setup(context -> new QueuePair(context, settings, route, links));
  }

  /** The queue pair for operations that have both ends on this node. */
  public static Behavior<Command> createLocal(Node node, Route route) {
    return Behaviors.setup(
        context -> {
          ActorRef<Command> self = context.getSelf();
          var links =
              new LinkSource() {
                @Override
                public void requestLink() {
                  self.tell(new Attach(new LocalLink(node.grants())));
                }

                @Override
                public void linkLost(String why, boolean unfit) {}
              };
          return new QueuePair(context, node.settings(), route, links);
        });
  }

  @Override
  protected void onMessage(Command message) {
    if (away != null) {
      stash.add(message);
      return;
    }
    switch (message) {
      case Tasks tasks -> onTasks(tasks);
      case Pump pump when pump == Pump.DEADLINE -> expire();
      case Pump pump -> {
        pumpQueued &= pump != Pump.AGAIN;
        if (pump == Pump.WOKEN && queue.size() == 0) {
          checkLink();
        } else {
          pump();
        }
      }
      case Open _ -> onOpen();
      case Drop(String why) -> {
        checkLink();
        if (away == null) {
          mayBlock(() -> queue.detach(why));
        }
      }
      case AskState(var reply) -> onAskState(reply);
      case Attach(Link link) -> {
        linkRequested = false;
        queue.attach(new PolledLink(link));
        // A device that fails wakes its links, the idle ones too.
        link.arm(wake);
        pump();
      }
      case ConnectFailed(TransportException why) -> {
        linkRequested = false;
        failAll(why);
      }
      case Crashed(TransportException why) -> failAll(why);
      case Close _ -> {
        closing = true;
        // A receiver may close its inbox on the last arrival, whose send has completed.
        if (route.leadsToInbox()) {
          checkLink();
        }
      }
    }
    finishIfClosing();
  }

  private void finishIfClosing() {
    if (closing && away == null) {
      failAll(requireNonNull(route.closedBecause()));
      if (away == null && route.gate().inside() == 0) {
        stop();
      }
    }
  }

  /** Makes a call on the queue that may close or query its link. */
  private void mayBlock(Runnable call) {
    Link before = queue.link();
    if (before == null) {
      call.run();
      carryOn(null);
      return;
    }
    CompletableFuture<?> made = CompletableFuture.runAsync(call, blocking);
    away = made;
    mailbox.whenDone(made, () -> onBack(before, made));
  }

  private void onBack(Link before, CompletableFuture<?> made) {
    away = null;
    carryOn(before);
    finishIfClosing();
    unstash();
    // What the call threw is this actor's crash.
    made.join();
  }

  private void unstash() {
    while (away == null && !stash.isEmpty()) {
      onMessage(stash.remove());
    }
  }

  private void onAskState(CompletableFuture<Optional<String>> reply) {
    checkLink();
    if (away != null) {
      reply.complete(Optional.empty());
    } else {
      mayBlock(() -> reply.completeAsync(this::linkState, Runnable::run));
    }
  }

  private Optional<String> linkState() {
    return Optional.ofNullable(queue.link()).map(Link::state);
  }

  private @Nullable String linkFailure() {
    return queue.link() instanceof PolledLink polled ? polled.link.failure() : null;
  }

  private void add(Task task) {
    queue.add(task);
    if (!closing && (timer == null || task.deadlineNanos() - timerDueNanos < 0)) {
      expireIn(task.deadlineNanos() - System.nanoTime());
    }
  }

  private void onTasks(Tasks tasks) {
    tasks.forEach(add);
    if (closing) {
      return;
    }
    // Tasks that are still in the mailbox will share this one's doorbell.
    if (route.gate().inside() > queue.size()) {
      pumpAgain();
    } else if (!pumpQueued) {
      pump();
    }
  }

  private void onOpen() {
    checkLink();
    if (away != null) {
      stash.addFirst(new Open());
    } else if (queue.link() == null) {
      ensureLink();
    } else {
      links.linkWorks();
    }
  }

  /** Lets the link find out that it has failed, which takes no work. */
  private void checkLink() {
    Link link = queue.link();
    queue.pump(System.nanoTime());
    carryOn(link);
  }

  /**
   * Goes on in place while nothing else wants the thread, so that a long transfer needs few
   * messages.
   */
  private void pump() {
    Link link = queue.link();
    long start = System.nanoTime();
    long now = start;
    while (link != null && queue.size() > 0) {
      if (!step(link, now)) {
        return;
      }
      if (queue.size() == 0
          || queue.link() == null
          || linkFailure() != null
          || route.gate().inside() > queue.size()) {
        break;
      }
      boolean progressed = lastProgressNanos == now;
      now = System.nanoTime();
      long turn =
          SpinningExecutor.isOtherwiseIdle()
              ? LONGEST_TURN_NANOS
              : progressed ? SHARED_TURN_NANOS : 0;
      if (now - start >= turn) {
        break;
      }
    }
    carryOn(link);
  }

  /** False if the link has been armed, and will wake this actor. */
  private boolean step(Link link, long now) {
    if (queue.pump(now) == 0 && linkFailure() == null) {
      if (now - lastProgressNanos < spinNanos) {
        giveWay();
        return true;
      }
      link.arm(wake);
      if (queue.pump(now) == 0 && linkFailure() == null) {
        return false;
      }
    }
    lastProgressNanos = now;
    return true;
  }

  @SuppressWarnings("ThreadPriorityCheck") // What is waited for may need this very core.
  private static void giveWay() {
    Thread.yield();
  }

  /** Reports the loss of {@code before}, if it is lost, and sees that waiting work goes on. */
  private void carryOn(@Nullable Link before) {
    String failure = linkFailure();
    if (failure != null) {
      mayBlock(() -> closeFailedLink(failure));
      return;
    }
    if (before != null && queue.link() == null) {
      links.linkLost(queue.lossDetail(), queue.wasUnfit());
    }
    if (queue.size() == 0) {
      return;
    }
    if (queue.link() != null) {
      pumpAgain();
    } else {
      ensureLink();
    }
  }

  private void closeFailedLink(String failure) {
    if (!(queue.link() instanceof PolledLink polled
        && polled.link instanceof ConfirmedLink confirmed
        && confirmed.closeTransport(failure))) {
      queue.detach(failure);
    }
  }

  private void ensureLink() {
    if (queue.link() == null && !linkRequested) {
      linkRequested = true;
      links.requestLink();
    }
  }

  private void pumpAgain() {
    if (!pumpQueued) {
      pumpQueued = true;
      pumpLater.run();
    }
  }

  /** One timer serves all tasks: it is moved only when one has an earlier deadline. */
  private void expireIn(long nanos) {
    cancelTimer();
    long delay = Math.clamp(nanos, 0, LONGEST_TIMER_NANOS);
    timerDueNanos = System.nanoTime() + delay;
    timer = mailbox.after(Duration.ofNanos(delay), () -> onMessage(Pump.DEADLINE));
  }

  private void expire() {
    cancelTimer();
    Link link = queue.link();
    // This process may have been paused, while the peer finished everything in time.
    queue.pump(System.nanoTime());
    long now = System.nanoTime();
    if (queue.link() != null && isPastGrace(now)) {
      stash.addFirst(Pump.DEADLINE);
      mayBlock(() -> queue.expire(now));
      return;
    }
    long wait = queue.expire(now);
    if (wait != Long.MAX_VALUE) {
      expireIn(wait);
    }
    carryOn(link);
  }

  /**
   * Whether expiring may close the link. As of long ago, the queue only names its first deadline.
   */
  private boolean isPastGrace(long now) {
    return queue.expire(now - LONG_AGO_NANOS) <= LONG_AGO_NANOS - graceNanos;
  }

  private void failAll(TransportException why) {
    mayBlock(() -> queue.failAll(why.fault(), why.getMessage()));
  }

  private void cancelTimer() {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
  }

  @Override
  protected void onCrash(@Nullable Command message, TransportException failure) {
    if (away == null) {
      failAll(failure);
      mailbox.execute(this::unstash);
    } else {
      stash.addFirst(new Crashed(failure));
    }
  }

  @Override
  protected void onStop() {
    cancelTimer();
    route.gate().close();
    if (away != null) {
      away.handle((_, _) -> true).join();
    }
    for (Command waiting : stash) {
      if (waiting instanceof Tasks tasks) {
        tasks.forEach(queue::add);
      }
    }
    queue.failAll(Fault.SHUT_DOWN, "the actor system has stopped");
  }
}
