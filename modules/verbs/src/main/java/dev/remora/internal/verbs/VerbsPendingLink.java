package dev.remora.internal.verbs;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.PendingLink;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A link whose queue pair waits in INIT for the peer's answer. */
final class VerbsPendingLink implements PendingLink {
  private final Nic nic;
  private final boolean toInbox;
  private final Set<Runnable> unfinished;
  private final Runnable closer = this::close;
  private final LinkQueues queues;
  private final UnconnectedQueuePair queuePair;

  /** Keeps a way to close it in {@code unfinished}, until it is connected or closed. */
  VerbsPendingLink(Nic nic, boolean toInbox, Set<Runnable> unfinished) {
    this.toInbox = toInbox;
    this.nic = nic;
    this.unfinished = unfinished;
    try (var undo = new Undo()) {
      queues = LinkQueues.create(nic, undo);
      // Work flows one way, so the peer gets no access through this end.
      queuePair = undo.keepFor(new UnconnectedQueuePair(queues.queuePair(), nic, 0));
    }
    unfinished.add(closer);
  }

  Endpoint endpoint() {
    return queuePair.endpoint();
  }

  @Override
  public byte[] offer() {
    return endpoint().toBytes();
  }

  @Override
  public CompletionStage<Link> connect(byte[] answer) {
    return open(answer).thenApply(Link.class::cast);
  }

  /** As {@link #connect}. */
  CompletableFuture<VerbsLink> open(byte[] answer) {
    if (!unfinished.remove(closer)) {
      return CompletableFuture.failedFuture(tooLate(nic));
    }
    try {
      InboxAnswer inbox = toInbox ? InboxAnswer.fromBytes(answer) : null;
      ConnectedQueuePair connected =
          inbox == null
              ? queuePair.connect(Endpoint.fromBytes(answer))
              : queuePair.connectPatiently(inbox.endpoint());
      var link = new VerbsLink(nic, queues, connected, inbox == null ? 0 : inbox.maxBytes());
      return afterSettling(link)
          .<@Nullable String>thenCompose(_ -> link.probe())
          .thenApply(problem -> unless(problem, link));
    } catch (RuntimeException e) {
      queues.close();
      return CompletableFuture.failedFuture(TransportException.from(e));
    }
  }

  @Override
  public void close() {
    if (unfinished.remove(closer)) {
      queues.close();
    }
  }

  /** Why a pending link that is no longer open cannot connect. */
  static TransportException tooLate(Nic nic) {
    String fatal = nic.health().fatal();
    return fatal != null
        ? new TransportException(Fault.UNREACHABLE, fatal)
        : new TransportException(
            Fault.SHUT_DOWN, "the pending link has been closed or connected already");
  }

  private VerbsLink unless(@Nullable String problem, VerbsLink link) {
    if (problem == null) {
      return link;
    }
    queues.close();
    throw new TransportException(
        Fault.UNREACHABLE,
        "no packet crosses the fabric from " + nic.description() + ": " + problem);
  }

  private CompletableFuture<Link> afterSettling(Link link) {
    long nanos = nic.settings().settleTime().toNanos();
    return nanos == 0
        ? CompletableFuture.completedFuture(link)
        : CompletableFuture.supplyAsync(
            () -> link, CompletableFuture.delayedExecutor(nanos, TimeUnit.NANOSECONDS));
  }
}
