package dev.remora.testkit;

import static java.util.Objects.requireNonNull;

import dev.remora.Rdma;
import dev.remora.internal.manager.RdmaExtensionId;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.ExtensionSetup;

/**
 * Swaps what {@link Rdma#get} gives. Add it to an {@code ActorSystemSetup}, or to an {@link
 * RdmaCluster}.
 */
public final class RdmaSetup extends ExtensionSetup<Rdma> {
  private RdmaSetup(Function<ActorSystem<?>, Rdma> create) {
    super(RdmaExtensionId.getInstance(), create);
  }

  /** Remora does not start, and the system gets a stand-in, such as a mock. */
  public static RdmaSetup replacing(Function<ActorSystem<?>, Rdma> create) {
    return new RdmaSetup(requireNonNull(create, "create"));
  }

  /** Remora starts, and the system gets a wrapper around it, such as a {@link ForwardingRdma}. */
  public static RdmaSetup wrapping(UnaryOperator<Rdma> wrap) {
    requireNonNull(wrap, "wrap");
    return new RdmaSetup(
        system -> wrap.apply(RdmaExtensionId.getInstance().createExtension(system)));
  }
}
