package dev.remora.internal.manager;

import dev.remora.internal.memory.Unowned;
import dev.remora.internal.runtime.Clock;
import dev.remora.internal.runtime.Runner;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.wire.Messenger;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.apache.pekko.actor.setup.Setup;
import org.apache.pekko.actor.typed.ActorSystem;
import scala.jdk.javaapi.CollectionConverters;

/** Where tests put faults. Pass a subclass in the actor system's set-up. */
public class Interceptors extends Setup {
  /** Opens, wraps or withholds the device of a transport. */
  public Availability device(String transport, Supplier<Availability> real) {
    return real.get();
  }

  /** Wraps the way out to other managers. */
  public Messenger messenger(Messenger real) {
    return real;
  }

  /** Wraps the way in for the operations that are submitted on this node. */
  public Runner submissions(Runner real) {
    return real;
  }

  /**
   * Whether a small operation may run on its caller's thread now, which takes it past {@link
   * #submissions}.
   */
  public boolean allowsDirect() {
    return true;
  }

  /** Wraps or replaces the node's time. */
  public Clock clock(Clock real) {
    return real;
  }

  /** Is given the means to ask what the node holds, which fails once it has stopped. */
  public void inspection(Supplier<CompletionStage<List<Unowned>>> unowned) {}

  static Interceptors of(ActorSystem<?> system) {
    return CollectionConverters.asJava(system.settings().setup().setups()).values().stream()
        .filter(Interceptors.class::isInstance)
        .map(Interceptors.class::cast)
        .findAny()
        .orElseGet(Interceptors::new);
  }
}
