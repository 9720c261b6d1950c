package dev.remora.internal.endpoint.node;

import dev.remora.internal.endpoint.Protocol.Drop;
import dev.remora.internal.endpoint.Protocol.Dropped;
import dev.remora.internal.endpoint.Protocol.ToStore;
import dev.remora.internal.endpoint.Protocol.Version;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.actor.typed.javadsl.TimerScheduler;

/**
 * Has the other nodes drop the values that this one has replaced or removed. It asks again until
 * each has answered or left the cluster, so that a node that was cut off brings no old value back.
 */
final class Sweeper {
  private static final Duration RETRY = Duration.ofSeconds(2);
  private static final int RETRIES_AT_ONCE = 500;

  /** For each node. Past it the oldest is forgotten. */
  private static final int MOST_OWED = 100_000;

  sealed interface Command {}

  record Sweep(String name, Version upTo) implements Command {}

  private record Answered(Dropped answer) implements Command {}

  private enum Retry implements Command {
    NOW
  }

  private final TimerScheduler<Command> timers;
  private final Roster roster;
  private final ActorRef<ToStore> own;
  private final ActorRef<Dropped> answers;
  private final Map<ActorRef<ToStore>, LinkedHashMap<String, Version>> owed = new HashMap<>();

  private Sweeper(
      ActorContext<Command> context,
      TimerScheduler<Command> timers,
      Roster roster,
      ActorRef<ToStore> own) {
    this.timers = timers;
    this.roster = roster;
    this.own = own;
    answers = context.messageAdapter(Dropped.class, Answered::new);
  }

  static Behavior<Command> create(Roster roster, ActorRef<ToStore> own) {
    return Behaviors.setup(
        context ->
            Behaviors.withTimers(
                timers ->
                    Behaviors.receiveMessage(
                        new Sweeper(context, timers, roster, own)::onCommand)));
  }

  private Behavior<Command> onCommand(Command command) {
    switch (command) {
      case Sweep sweep ->
          roster.stores().stream()
              .filter(store -> !store.equals(own))
              .forEach(store -> ask(store, sweep));
      case Answered(Dropped(String name, Version upTo, var store)) ->
          owed.computeIfPresent(
              store,
              (_, names) -> {
                names.remove(name, upTo);
                return names.isEmpty() ? null : names;
              });
      case Retry _ -> {
        owed.keySet().retainAll(roster.stores());
        owed.forEach(
            (store, names) ->
                names.entrySet().stream()
                    .limit(RETRIES_AT_ONCE)
                    .forEach(it -> store.tell(new Drop(it.getKey(), it.getValue(), answers))));
      }
    }
    if (!owed.isEmpty() && !timers.isTimerActive(Retry.NOW)) {
      timers.startSingleTimer(Retry.NOW, RETRY);
    }
    return Behaviors.same();
  }

  private void ask(ActorRef<ToStore> store, Sweep sweep) {
    var names = owed.computeIfAbsent(store, _ -> new LinkedHashMap<>());
    Version newest =
        names.merge(sweep.name, sweep.upTo, BinaryOperator.maxBy(Comparator.naturalOrder()));
    if (names.size() > MOST_OWED) {
      names.pollFirstEntry();
    }
    store.tell(new Drop(sweep.name, newest, answers));
  }
}
