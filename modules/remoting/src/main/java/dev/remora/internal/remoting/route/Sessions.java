package dev.remora.internal.remoting.route;

import dev.remora.internal.model.NodeId;
import dev.remora.internal.poller.ChannelEnd;
import dev.remora.internal.remoting.codec.Receiving;
import dev.remora.internal.remoting.lane.LaneReader;
import dev.remora.internal.remoting.lane.Session;
import dev.remora.internal.remoting.pekko.Artery;
import dev.remora.internal.transport.spi.Channel;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.pekko.actor.ActorRef;
import org.jspecify.annotations.Nullable;

/**
 * Grants lanes to peers, each after it has fenced that peer's last one. Only the {@link
 * RemotingActor} changes it.
 */
public final class Sessions {
  private record Granted(
      Artery.Origin origin, Session session, CompletableFuture<Handshake.Opened> answer) {}

  private final Artery artery;
  private final Supplier<Receiving.Shared> receiving;

  /** Each peer's newest session, by its UID. */
  private final Map<Long, Granted> newest = new ConcurrentHashMap<>();

  private boolean closed;

  Sessions(Artery artery, Supplier<Receiving.Shared> receiving) {
    this.artery = artery;
    this.receiving = receiving;
  }

  /** Makes the receiving end of a peer's new channel. Any thread may call it. */
  public ChannelEnd accept(NodeId peer, Channel channel, Runnable wake) {
    return new LaneReader(
        channel,
        () -> {
          Granted granted = newest.get(peer.incarnation());
          return granted == null ? null : granted.session;
        },
        wake);
  }

  void onOpen(Handshake.Open open, ActorRef asker, ActorRef self) {
    Granted granted = newest.get(open.uid());
    Artery.Origin origin = artery.origin(open.uid());
    if (origin == null || !origin.address().equals(asker.path().address())) {
      return;
    }
    if (granted == null || granted.session.id < open.session()) {
      granted = grant(origin, open.session(), granted);
      newest.put(open.uid(), granted);
    }
    var _ = granted.answer.thenAccept(opened -> asker.tell(opened.toBytes(), self));
  }

  /** Tells the peers that ask from now on to use Artery. */
  void close() {
    closed = true;
  }

  /** Forgets the peers that have gone. */
  void sweep() {
    for (Iterator<Granted> all = newest.values().iterator(); all.hasNext(); ) {
      Granted granted = all.next();
      if (!granted.origin.isCurrent()) {
        var _ = granted.session.fence();
        all.remove();
      }
    }
  }

  private Granted grant(Artery.Origin origin, long id, @Nullable Granted last) {
    Receiving.Shared node = receiving.get();
    boolean accepted = !closed;
    long previous = last == null ? 0 : last.session.id;
    // The last answer waits for the session before that one.
    CompletableFuture<Long> delivered =
        last == null
            ? CompletableFuture.completedFuture(0L)
            : last.session.fence().thenCombine(last.answer, (count, _) -> count);
    return new Granted(
        origin,
        new Session(id, new Receiving(node, origin)),
        delivered.thenApply(
            count ->
                new Handshake.Opened(
                    id, node.system().uid(), accepted, node.maxBytes(), previous, count)));
  }
}
