package dev.remora.internal.broadcast;

import static dev.remora.RdmaInternals.handleOf;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaEvent;
import dev.remora.RdmaOp;
import dev.remora.RdmaResult;
import dev.remora.internal.memory.Loan;
import dev.remora.internal.memory.Pins;
import dev.remora.internal.memory.PooledMemory;
import dev.remora.internal.memory.RegionCommand;
import dev.remora.internal.metrics.BroadcastMeters;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.runtime.Failures;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.wire.BroadcastMessage;
import dev.remora.internal.wire.Wire;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The real node behind the {@link Broadcasts} actor. */
final class ActorSite implements Site {
  private final BroadcastServices services;
  private final Node node;
  private final Mailbox mailbox;
  private final BiConsumer<NodeId, BroadcastMessage> toSelf;
  private final Ticks ticks;
  private final RandomGenerator random = new SecureRandom();

  ActorSite(
      BroadcastServices services, Mailbox mailbox, BiConsumer<NodeId, BroadcastMessage> toSelf) {
    this.services = services;
    this.mailbox = mailbox;
    this.toSelf = toSelf;
    node = services.memory().node();
    ticks = Ticks.of(node.settings());
  }

  @Override
  public NodeId self() {
    return node.id();
  }

  @Override
  public long host() {
    return services.host() != 0 ? services.host() : node.id().incarnation();
  }

  @Override
  public Ticks ticks() {
    return ticks;
  }

  @Override
  public BroadcastMeters meters() {
    return services.meters();
  }

  @Override
  public RandomGenerator random() {
    return random;
  }

  @Override
  public long nanoTime() {
    return node.clock().nanoTime();
  }

  @Override
  public void after(Duration delay, Runnable action) {
    mailbox.after(delay, action);
  }

  @Override
  public void send(NodeId to, BroadcastMessage message) {
    if (node.is(to)) {
      toSelf.accept(to, message);
    } else if (whyGone(to) == null) {
      services.messenger().send(to, new Wire.Broadcast(message));
    }
  }

  @Override
  public List<NodeId> members() {
    return services.cluster().otherMembers();
  }

  @Override
  public @Nullable TransportException whyGone(NodeId other) {
    return node.is(other) ? null : services.departed().whyGone(other);
  }

  @Override
  public void publish(RdmaEvent event) {
    services.events().accept(event);
  }

  @Override
  public long addressOf(RdmaBuffer own) {
    var pinned = Pins.pin(node, handleOf(own), false);
    long address = pinned.memory().address() + handleOf(own).offset();
    pinned.release();
    return address;
  }

  @Override
  public void lend(
      RdmaBuffer own,
      boolean isTarget,
      Consumer<Loan> onLoan,
      Consumer<TransportException> onFailure) {
    CompletableFuture<Loan> lent =
        Stages.ask(
            services.memory().regions(),
            reply -> new RegionCommand.LendPart(handleOf(own), isTarget, reply));
    mailbox.whenDone(
        lent,
        loan ->
            onLoan.accept(
                new Loan(
                    loan.buffer(), loan.ended().thenApplyAsync(it -> it, mailbox), loan.end())),
        onFailure);
  }

  @Override
  public void get(
      RdmaBuffer range, Consumer<Block> onBlock, Consumer<TransportException> onFailure) {
    PooledMemory memory = services.memory();
    mailbox.whenDone(
        memory
            .scratch(range.size())
            .thenCompose(
                scratch ->
                    getInto(range, scratch)
                        .<Block>thenApplyAsync(
                            got -> new Got(scratch, got, checksumOf(scratch, range.size())),
                            memory.copier())
                        .whenComplete(
                            (_, failure) -> {
                              if (failure != null) {
                                scratch.giveBack().run();
                              }
                            })),
        onBlock,
        onFailure);
  }

  private CompletableFuture<RdmaResult.Completed> getInto(
      RdmaBuffer range, PooledMemory.Window scratch) {
    var got = new CompletableFuture<RdmaResult.Completed>();
    services
        .gets()
        .run(
            RdmaOp.get(range, scratch.buffer())
                .withTimeout(node.settings().broadcast().stallTimeout()),
            nanoTime(),
            result -> {
              switch (result) {
                case RdmaResult.Completed it -> got.complete(it);
                case RdmaResult.Failed it ->
                    got.completeExceptionally(
                        new TransportException(Failures.faultOf(it), it.message()));
              }
            });
    return got;
  }

  private int checksumOf(PooledMemory.Window scratch, long bytes) {
    var crc = new CRC32C();
    services
        .memory()
        .unlessShutDown(() -> crc.update(scratch.memory().asSlice(0, bytes).asByteBuffer()));
    return (int) crc.getValue();
  }

  private final class Got implements Block {
    private final PooledMemory.Window scratch;
    private final RdmaResult.Completed origin;
    private final int checksum;

    Got(PooledMemory.Window scratch, RdmaResult.Completed origin, int checksum) {
      this.scratch = scratch;
      this.origin = origin;
      this.checksum = checksum;
    }

    @Override
    public int checksum() {
      return checksum;
    }

    @Override
    public RdmaResult.Completed origin() {
      return origin;
    }

    @Override
    public void store(RdmaBuffer target, Consumer<RdmaResult> onResult) {
      services
          .stores()
          .run(
              RdmaOp.put(scratch.buffer().slice(0, target.size()), target),
              nanoTime(),
              result -> {
                discard();
                mailbox.execute(() -> onResult.accept(result));
              });
    }

    @Override
    public void discard() {
      scratch.giveBack().run();
    }
  }
}
