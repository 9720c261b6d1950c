package dev.remora.internal.node;

import dev.remora.internal.memory.Unowned;
import dev.remora.internal.op.Runner;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.wire.Courier;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.apache.pekko.actor.setup.Setup;
import org.apache.pekko.actor.typed.ActorSystem;
import scala.jdk.javaapi.CollectionConverters;

/** Where tests put faults. Pass a subclass in the actor system's set-up. */
public class Seams extends Setup {
  /** Opens, wraps or withholds the device of a transport. */
  public Availability device(String transport, Supplier<Availability> real) {
    return real.get();
  }

  /** Wraps the way out to other managers. */
  public Courier courier(Courier real) {
    return real;
  }

  /** Wraps the way in for the operations that are submitted on this node. */
  public Runner submissions(Runner real) {
    return real;
  }

  /** Is given the means to ask what the node holds, which fails once it has stopped. */
  public void inspection(Supplier<CompletionStage<List<Unowned>>> unowned) {}

  static Seams of(ActorSystem<?> system) {
    return CollectionConverters.asJava(system.settings().setup().setups()).values().stream()
        .filter(Seams.class::isInstance)
        .map(Seams.class::cast)
        .findAny()
        .orElseGet(Seams::new);
  }
}
