package dev.remora.internal.verbs.core;

import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_LOCAL_WRITE;
import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_REMOTE_ATOMIC;
import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_REMOTE_READ;
import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_REMOTE_WRITE;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * An open device with a usable port: what all connections through it share.
 *
 * @param sink one byte that the NIC may overwrite, and that nobody reads
 * @param unfinished closes each pending connection and passive end that is left
 */
public record Nic(
    NicSettings settings,
    Context context,
    Context.Limits limits,
    Provider provider,
    Port port,
    ProtectionDomain domain,
    MemoryRegion sink,
    Waiter waiter,
    AsyncEvents events,
    Health health,
    OwnerTasks tasks,
    Set<Runnable> unfinished,
    String description)
    implements AutoCloseable {
  public static final String TRANSPORT = "verbs";

  private static final int MAX_RANGES = 30;

  /** The attribute has one byte. */
  private static final int MAX_READS = 255;

  /** Throws, with the reason and all freed, if the device cannot be used. */
  public static Nic open(
      DeviceList.Entry device, NicSettings settings, Function<Context, Port> choosePort) {
    try (var undo = new Undo()) {
      Context context = undo.add(new Context(device));
      Port port = choosePort.apply(context);
      ProtectionDomain domain = undo.add(new ProtectionDomain(context));
      Waiter waiter = undo.add(new Waiter(device.name()));
      return undo.keepFor(
          new Nic(
              settings,
              context,
              context.limits(),
              Provider.of(device, context),
              port,
              domain,
              undo.add(MemoryRegion.allocate(domain, 1, IBV_ACCESS_LOCAL_WRITE)),
              waiter,
              undo.add(new AsyncEvents(context, waiter)),
              new Health(device.name(), port.number(), waiter::wakeAll),
              new OwnerTasks(),
              ConcurrentHashMap.newKeySet(),
              device.name() + " " + port.address().describe()));
    }
  }

  public int queueDepth() {
    return Math.min(settings.sendQueueDepth(), limits.queueDepth());
  }

  /** The send queue that a link asks for. */
  public QueuePair.Shape linkShape() {
    return new QueuePair.Shape(
        queueDepth(), Math.clamp(limits.ranges(), 1, MAX_RANGES), settings.maxInlineBytes());
  }

  /** What a peer may do through a passive end. */
  public int peerAccess() {
    return IBV_ACCESS_REMOTE_READ
        | IBV_ACCESS_REMOTE_WRITE
        | (limits.atomics() ? IBV_ACCESS_REMOTE_ATOMIC : 0);
  }

  public int outstandingReads() {
    return Math.min(Math.min(settings.maxOutstandingReads(), limits.outstandingReads()), MAX_READS);
  }

  /** Closes the pending connections and the passive ends. */
  public void closeUnfinished() {
    List.copyOf(unfinished).forEach(Runnable::run);
  }

  /** A link or channel that is still open fails, and what it needs stays until the next call. */
  @Override
  public void close() {
    health.onClose();
    closeUnfinished();
    tasks.runPending();
    sink.close();
    events.close();
    waiter.close();
    domain.close();
    context.close();
  }
}
