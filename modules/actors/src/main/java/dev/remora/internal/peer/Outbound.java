package dev.remora.internal.peer;

import dev.remora.internal.device.DeviceRef;
import dev.remora.internal.device.Devices;
import dev.remora.internal.runtime.Backoff;
import dev.remora.internal.runtime.Mailbox;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.runtime.Stages;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.PendingLink;
import dev.remora.internal.value.NodeId;
import dev.remora.internal.wire.Wire;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Cancellable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * The initiator's side of the handshake with one node: tries each transport in turn until one gives
 * a link. It lives inside a {@link Peer}.
 *
 * <p>A link exists only after the passive end has said that it is ready. An answer to anything but
 * the present try is ignored, so a late or repeated one resets nothing.
 */
final class Outbound {
  private static final Logger LOG = LoggerFactory.getLogger(Outbound.class);

  /** Shared by all peers, so that a peer's successor for the same node goes on counting. */
  private static final AtomicLong EPOCHS = new AtomicLong();

  /** Gets the end of each {@link #connect()}. */
  interface Listener {
    void onLink(Link link);

    /** The peer has closed the passive end of the link that was handed over. */
    void onEvicted();

    /** {@code silent}: the node never answered. */
    void onNoLink(TransportException why, boolean silent);
  }

  /** A try whose offer is out. */
  private record Offer(
      DeviceRef device, PendingLink pending, Wire.Connect message, long sentNanos) {}

  private final Node node;
  private final Channel channel;
  private final Devices devices;
  private final NodeId peer;
  private final Mailbox mailbox;
  private final Listener listener;
  private final Deque<String> untried = new ArrayDeque<>();
  private final List<String> refusals = new ArrayList<>();
  private final Map<String, String> ruledOut = new HashMap<>();
  private @Nullable Offer offer;
  private @Nullable Cancellable resend;
  private CompletableFuture<Done> idle = Stages.done();
  private String lastChoice = "";
  private String lastTransport = "";
  private Confirmed confirmed = new Confirmed();
  private long epoch;
  private long evictedEpoch;
  private int failures;
  private boolean closed;

  Outbound(Node node, Channel channel, Mailbox mailbox, Listener listener) {
    this.node = node;
    this.channel = channel;
    this.devices = channel.devices().withNic(channel.route().initiatorNic());
    this.peer = channel.peer();
    this.mailbox = mailbox;
    this.listener = listener;
  }

  /** Starts to connect, after a pause if that failed the last time. */
  void connect() {
    if (closed || !idle.isDone()) {
      return;
    }
    idle = new CompletableFuture<>();
    untried.clear();
    untried.addAll(devices.transports());
    refusals.clear();
    if (failures == 0) {
      tryNext();
    } else {
      mailbox.after(Backoff.after(failures), this::tryNext);
    }
  }

  void onAccepted(Wire.Accepted accepted) {
    Offer taken = take(accepted.epoch());
    if (taken != null) {
      if (accepted.confirms()) {
        confirmed.raiseTo(0);
      }
      mailbox.whenDone(
          taken.device.call(_ -> taken.pending.connect(accepted.answer())).thenCompose(it -> it),
          this::onConnected,
          failure -> {
            hangUp();
            onTryFailed(taken.device.transport(), failure.getMessage());
          });
    }
  }

  void onRefused(Wire.Refused refused) {
    Offer taken = take(refused.epoch());
    if (taken != null) {
      taken.device.discard(taken.pending);
      onTryFailed(taken.device.transport(), "the peer refused: " + refused.reason());
    }
  }

  void onDelivered(Wire.Delivered delivered) {
    if (delivered.epoch() == epoch) {
      confirmed.raiseTo(delivered.count());
      node.courier().send(peer, new Wire.DeliveredAck(channel.number(), epoch, delivered.count()));
    }
  }

  void onEvicted(Wire.Evicted evicted) {
    if (evicted.epoch() != epoch) {
      return;
    }
    if (idle.isDone()) {
      listener.onEvicted();
    } else {
      evictedEpoch = epoch;
    }
  }

  void onLinkLost(String why, boolean unfit) {
    LOG.debug("{} lost its link to {}: {}", node.id(), peer, why);
    if (unfit) {
      ruledOut.put(lastTransport, why);
    }
    hangUp();
  }

  /** Lets the peer free the passive end of the latest try. */
  private void hangUp() {
    node.courier().send(peer, new Wire.Hangup(channel.number(), epoch));
  }

  /** Gives up for good. The stage completes when nothing of a try is left. */
  CompletableFuture<Done> close() {
    closed = true;
    if (withdrawOffer()) {
      idle.complete(Done.done());
    }
    return idle;
  }

  private void tryNext() {
    String transport = untried.poll();
    if (closed || transport == null) {
      giveUp("no transport reaches " + peer + ". " + String.join(". ", refusals), false);
      return;
    }
    DeviceRef device = devices.open().get(transport);
    if (device == null || ruledOut.containsKey(transport)) {
      onTryFailed(transport, ruledOut.getOrDefault(transport, devices.whyNot(transport)));
      return;
    }
    long number = EPOCHS.incrementAndGet();
    epoch = number;
    confirmed = new Confirmed();
    mailbox.whenDone(
        device.call(
            it -> {
              PendingLink pending = channel.dial(device, it);
              var message = new Wire.Connect(channel.number(), number, transport, pending.offer());
              return new Offer(device, pending, message, System.nanoTime());
            }),
        made -> {
          offer = made;
          send(made.message.epoch());
        },
        failure -> onTryFailed(transport, failure.getMessage()));
  }

  private void send(long number) {
    Offer current = offer;
    if (current == null || current.message.epoch() != number) {
      return;
    }
    Duration patience = node.settings().connectTimeout();
    if (closed || System.nanoTime() - current.sentNanos > patience.toNanos()) {
      withdrawOffer();
      giveUp(node.silenceOf(peer), true);
    } else {
      resend = mailbox.after(node.settings().handshakeRetry(), () -> send(number));
      node.courier().send(peer, current.message);
    }
  }

  private boolean withdrawOffer() {
    Offer taken = take(epoch);
    if (taken != null) {
      taken.device.discard(taken.pending);
      hangUp();
    }
    return taken != null;
  }

  /** The offer with that epoch, for the first caller only. */
  private @Nullable Offer take(long number) {
    Offer current = offer;
    if (current == null || current.message.epoch() != number) {
      return null;
    }
    offer = null;
    if (resend != null) {
      resend.cancel();
    }
    return current;
  }

  private void onTryFailed(String transport, String why) {
    refusals.add("Not " + transport + ": " + why);
    tryNext();
  }

  private void onConnected(Link link) {
    failures = 0;
    idle.complete(Done.done());
    if (closed) {
      link.close((_, _, _) -> {});
      hangUp();
      return;
    }
    report(link.transport());
    listener.onLink(channel.route().leadsToInbox() ? confirmed.guard(link) : link);
    if (evictedEpoch == epoch) {
      listener.onEvicted();
    }
  }

  private void report(String transport) {
    String choice = transport + ". " + String.join(". ", refusals);
    List<String> order = devices.transports();
    boolean again = !lastTransport.isEmpty();
    boolean slower = again && order.indexOf(transport) > order.indexOf(lastTransport);
    LOG.atLevel(
            slower
                ? Level.WARN
                : choice.equals(lastChoice) || channel.route().leadsToInbox()
                    ? Level.DEBUG
                    : Level.INFO)
        .log("{} reaches {} over {}", node.id(), peer, choice.strip());
    if (again) {
      node.connections().onReconnected(transport);
    }
    if (!channel.route().leadsToInbox()) {
      order
          .subList(0, order.indexOf(transport))
          .forEach(skipped -> node.connections().onFallback(transport, skipped));
    }
    lastChoice = choice;
    lastTransport = transport;
  }

  private void giveUp(String why, boolean silent) {
    idle.complete(Done.done());
    if (!closed) {
      // Doing part of the work is better than doing none.
      ruledOut.clear();
      if (failures++ == 0) {
        LOG.warn("{} cannot connect: {}", node.id(), why);
      }
      listener.onNoLink(new TransportException(Fault.UNREACHABLE, why), silent);
    }
  }
}
