package dev.remora.internal.verbs;

import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_REMOTE_ATOMIC;
import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_REMOTE_READ;
import static dev.remora.internal.verbs.raw.Constants.IBV_ACCESS_REMOTE_WRITE;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.util.concurrent.CompletableFuture;

/** An open device with a usable port: what all connections through it share. */
record Nic(
    VerbsSettings settings,
    Context context,
    Context.Limits limits,
    Provider provider,
    Port port,
    ProtectionDomain domain,
    Registrations registrations,
    Waiter waiter,
    AsyncEvents events,
    Health health,
    String description)
    implements AutoCloseable {

  private static final int MAX_RANGES = 30;

  /** Throws, with the reason and all freed, if the device cannot be used. */
  static Nic open(DeviceList.Entry device, VerbsSettings settings) {
    refuseIwarp(Sysfs.HOST, device.name());
    boolean direct = settings.qpType() == QpType.MLX5DV;
    if (direct) {
      Mlx5Queues.requireSupport(device);
    }
    try (var undo = new Undo()) {
      Context context = undo.add(new Context(device));
      Context.Limits limits = context.limits();
      Port port = Port.choose(context, settings);
      String description =
          device.name() + " " + port.address().describe() + (direct ? ", mlx5dv" : "");
      ProtectionDomain domain = undo.add(new ProtectionDomain(context));
      Waiter waiter = undo.add(new Waiter(device.name()));
      AsyncEvents events = undo.add(new AsyncEvents(context, waiter));
      var health = new Health(device.name(), port.number(), waiter::wakeAll);
      Provider provider = Provider.of(device, context);
      var opened = new CompletableFuture<Nic>();
      boolean useWindows = settings.memoryWindows().orElse(provider.unbindsWindowsAtOnce());
      var registrations =
          new Registrations(domain, limits, new MemoryWindows(domain, useWindows, opened::join));
      opened.complete(
          new Nic(
              settings,
              context,
              limits,
              provider,
              port,
              domain,
              registrations,
              waiter,
              events,
              health,
              description));
      return undo.keepFor(opened.join());
    }
  }

  static void refuseIwarp(Sysfs sysfs, String device) {
    if (sysfs.isIwarp(device)) {
      throw new TransportException(
          Fault.UNSUPPORTED,
          device
              + " is an iWARP device, which connects only through rdma_cm; switch it to RoCE, or"
              + " use another transport");
    }
  }

  int queueDepth() {
    return Math.min(settings.sendQueueDepth(), limits.queueDepth());
  }

  int receiveDepth() {
    return Math.min(settings.sendQueueDepth(), limits.sharedReceives());
  }

  /** The send queue that a link asks for. */
  QueuePair.Shape linkShape() {
    return new QueuePair.Shape(
        queueDepth(), Math.clamp(limits.ranges(), 1, MAX_RANGES), settings.maxInlineBytes());
  }

  /** What a peer may do through a passive end. */
  int peerAccess() {
    return IBV_ACCESS_REMOTE_READ
        | IBV_ACCESS_REMOTE_WRITE
        | (limits.atomics() ? IBV_ACCESS_REMOTE_ATOMIC : 0);
  }

  int outstandingReads() {
    return Math.min(
        Math.min(settings.maxOutstandingReads(), limits.outstandingReads()), Endpoint.MAX_READS);
  }

  /** What an open link still needs is freed when that closes. */
  @Override
  public void close() {
    // The context goes first, because links take its closing as their cue to stop.
    context.close();
    registrations.close();
    events.close();
    waiter.close();
    domain.close();
  }
}
