package dev.remora;

import dev.remora.internal.node.RdmaExtensionId;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.actor.ClassicActorSystemProvider;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Extension;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.annotation.DoNotInherit;

/**
 * Remora's Pekko extension: exposes this node's memory, and moves bytes between nodes.
 *
 * <p>Any thread may call any method, and none blocks. Stages fail with {@link RdmaException}. They
 * complete on the system's default dispatcher, so a continuation never holds up a transfer.
 */
@DoNotInherit
public abstract class Rdma implements Extension {
  /** For Remora's own use. */
  protected Rdma() {}

  /** The extension of a typed or classic actor system. It starts with the system. */
  public static Rdma get(ClassicActorSystemProvider system) {
    return RdmaExtensionId.getInstance().apply(Adapter.toTyped(system.classicSystem()));
  }

  /** The actor that takes the messages made by {@link RdmaManager}. */
  public abstract ActorRef<RdmaManager.Command> manager();

  /** Allocates {@code size} zeroed bytes, and lets the holders of their handle reach them. */
  public abstract CompletionStage<RdmaRegion> allocate(long size);

  /**
   * Lets the holders of a handle reach the caller's own memory; read-only if the segment is.
   *
   * <p>The segment must be native, and open to all threads. <b>It must stay open until {@link
   * RdmaRegion#whenReleased()} completes</b>, because peers write to its address until then.
   */
  public abstract CompletionStage<RdmaRegion> register(MemorySegment segment);

  /** Runs {@link RdmaOp#put}. */
  public final CompletionStage<RdmaResult.Completed> put(RdmaBuffer source, RdmaBuffer target) {
    return run(RdmaOp.put(source, target));
  }

  /** Runs {@link RdmaOp#get}. */
  public final CompletionStage<RdmaResult.Completed> get(RdmaBuffer source, RdmaBuffer target) {
    return run(RdmaOp.get(source, target));
  }

  /** Runs an operation, on this node or on the one that must run it. */
  public abstract CompletionStage<RdmaResult.Completed> run(RdmaOp op);
}
