package dev.remora.internal.peer;

import dev.remora.internal.device.DeviceRef;
import dev.remora.internal.device.Devices;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.value.NodeId;
import dev.remora.internal.wire.Wire;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.Done;
import org.jspecify.annotations.Nullable;

/**
 * The target's side of the handshake with one node. It lives inside a {@link Peer}.
 *
 * <p>There is one passive end at a time, whatever its transport: the old one is gone before the new
 * one is made, so nothing that was given up on the old one can land after the new one's work.
 */
final class Inbound {

  private final Node node;
  private final Channel channel;
  private final NodeId peer;
  private final Mailbox mailbox;
  private final Announcer announcer;

  /** The steps taken so far. They run one after the other, and none fails. */
  private CompletableFuture<Done> steps;

  private Acceptor.@Nullable End current;
  private @Nullable Confirmer confirmer;
  private @Nullable Wire reply;
  private long epoch;

  Inbound(
      Node node,
      Channel channel,
      Mailbox mailbox,
      Announcer announcer,
      CompletableFuture<Done> predecessor) {
    this.announcer = announcer;
    this.steps = predecessor;
    this.node = node;
    this.channel = channel;
    this.peer = channel.peer();
    this.mailbox = mailbox;
  }

  boolean isIdle() {
    return current == null && steps.isDone();
  }

  /** The passive end's state, if there is one. */
  CompletableFuture<Optional<String>> state() {
    Acceptor.End now = current;
    return now == null
        ? CompletableFuture.completedFuture(Optional.empty())
        : now.state().get().thenApply(Optional::of);
  }

  void onConnect(Wire.Connect connect) {
    if (connect.epoch() > epoch) {
      supersede(connect.epoch(), "the peer is connecting anew");
      steps = steps.thenComposeAsync(_ -> accept(connect), mailbox);
    } else if (connect.epoch() == epoch && reply != null) {
      node.courier().send(peer, reply);
    }
  }

  void onHangup(Wire.Hangup hangup) {
    if (hangup.epoch() >= epoch) {
      supersede(hangup.epoch(), "the peer has closed the connection");
    }
  }

  void onAck(Wire.DeliveredAck ack) {
    if (confirmer != null) {
      confirmer.onAck(ack);
    }
  }

  /** Accepts nothing more, and tells the peer, whose idle queue pair would not notice. */
  void close(String why) {
    evict(Long.MAX_VALUE, why);
  }

  private void onBroken(long itsEpoch, String why) {
    if (itsEpoch == epoch) {
      evict(epoch, why);
    }
  }

  private void evict(long nextEpoch, String why) {
    boolean accepted = reply instanceof Wire.Accepted;
    var evicted = new Wire.Evicted(channel.number(), epoch);
    supersede(nextEpoch, why);
    if (accepted) {
      // A sender must first be able to see which of its sends were delivered.
      var when = channel.route().leadsToInbox() ? steps : Stages.done();
      var _ = when.thenRun(() -> node.courier().send(peer, evicted));
    }
  }

  /** Completes, after {@link #close}, when the passive end is gone. */
  CompletableFuture<Done> whenClosed() {
    return steps;
  }

  private void supersede(long newEpoch, String why) {
    announcer.onDown(false, why);
    epoch = newEpoch;
    reply = null;
    steps = steps.thenComposeAsync(_ -> releaseCurrent(), mailbox);
  }

  private CompletableFuture<Done> releaseCurrent() {
    Acceptor.End old = current;
    Confirmer itsConfirmer = confirmer;
    current = null;
    confirmer = null;
    CompletableFuture<Done> released = old == null ? Stages.done() : old.release().get();
    return itsConfirmer == null
        ? released
        : released.whenCompleteAsync((_, _) -> itsConfirmer.close(), mailbox);
  }

  private CompletableFuture<Done> accept(Wire.Connect connect) {
    if (connect.epoch() != epoch) {
      return Stages.done();
    }
    Devices devices = channel.devices().withNic(channel.route().targetNic());
    DeviceRef device = devices.open().get(connect.transport());
    var itsConfirmer =
        new Confirmer(
            node, channel, connect.epoch(), mailbox, why -> onBroken(connect.epoch(), why));
    confirmer = itsConfirmer;
    CompletableFuture<Acceptor.End> accepting =
        device == null
            ? CompletableFuture.failedFuture(
                new TransportException(Fault.UNSUPPORTED, devices.whyNot(connect.transport())))
            : channel.acceptor().accept(device, connect.offer(), itsConfirmer);
    var step = new CompletableFuture<Done>();
    mailbox.whenDone(
        accepting,
        accepted -> {
          current = accepted;
          var _ = accepted.broken().thenAcceptAsync(why -> onBroken(connect.epoch(), why), mailbox);
          if (connect.epoch() == epoch) {
            announcer.onUp(false, connect.transport());
          }
          answer(
              new Wire.Accepted(
                  channel.number(), connect.epoch(), accepted.answer(), itsConfirmer.isAsked()),
              step);
        },
        failure ->
            answer(
                new Wire.Refused(channel.number(), connect.epoch(), failure.getMessage()), step));
    return step;
  }

  private void answer(Wire.Handshake message, CompletableFuture<Done> step) {
    step.complete(Done.done());
    if (message.epoch() == epoch) {
      reply = message;
      node.courier().send(peer, message);
    }
  }
}
