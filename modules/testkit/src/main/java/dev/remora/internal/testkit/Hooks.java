package dev.remora.internal.testkit;

import dev.remora.internal.manager.Interceptors;
import dev.remora.internal.memory.Unowned;
import dev.remora.internal.runtime.ClusterView;
import dev.remora.internal.runtime.Runner;
import dev.remora.internal.wire.Messenger;
import dev.remora.internal.wire.Wire;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.typed.ActorSystem;

/** One node's rules and cuts. Thread-safe. */
public final class Hooks extends Interceptors {
  private final Rules rules = new Rules();

  /** By the address of the other end. */
  private final Map<Address, Consumer<Wire.Refused>> cuts = new ConcurrentHashMap<>();

  private volatile Messenger messenger = (_, _) -> {};

  private volatile Supplier<CompletionStage<List<Unowned>>> unowned =
      () -> CompletableFuture.completedFuture(List.of());

  public Rules rules() {
    return rules;
  }

  /** From now on, the peer seems to refuse every connection of this node, which is {@code self}. */
  public void cut(ActorSystem<?> self, Address peer, Hooks peerHooks) {
    var id = new ClusterView(self).self();
    cuts.put(peer, refused -> peerHooks.messenger.send(id, refused));
  }

  public void heal() {
    cuts.clear();
    rules.clear();
  }

  /** The node's regions and offers without an owner; none if the node has stopped. */
  CompletionStage<List<Unowned>> unowned() {
    return unowned.get().exceptionally(_ -> List.of());
  }

  @Override
  public void inspection(Supplier<CompletionStage<List<Unowned>>> given) {
    unowned = given;
  }

  @Override
  public Runner submissions(Runner real) {
    return rules.around(real);
  }

  @Override
  public boolean allowsDirect() {
    return rules.isEmpty();
  }

  @Override
  public Messenger messenger(Messenger real) {
    messenger = real;
    return (to, message) -> {
      Consumer<Wire.Refused> refuse = cuts.get(to.address());
      if (refuse != null && message instanceof Wire.Connect it) {
        refuse.accept(new Wire.Refused(it.path(), it.epoch(), "the test has cut the connection"));
      } else {
        real.send(to, message);
      }
    };
  }
}
