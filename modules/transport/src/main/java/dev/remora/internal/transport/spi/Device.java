package dev.remora.internal.transport.spi;

import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Grant;
import java.util.List;

/**
 * One way for bytes to reach other nodes: a NIC, shared memory or TCP.
 *
 * <p>One owner makes all calls on the device and on what it returns, apart from a connected {@link
 * Link} or {@link Channel}, which gets an owner of its own. Calls may take long (pinning memory),
 * but never wait for another process. Failures are {@link TransportException}s.
 */
public interface Device extends AutoCloseable {
  /** The transport's name, as users see it in results and settings. */
  String transport();

  /** The same for all devices that share memory with this one; zero if it shares none. */
  default long host() {
    return 0;
  }

  /** One line for the log that says which device this is. */
  String description();

  /**
   * Lets peers reach a grant, within its range and access, and lets links use it as a local end.
   *
   * @return the registration, to be released after the grant has drained, or sooner if its memory
   *     is about to be freed; once it is, no peer moves another byte of the grant through this
   *     device
   */
  Releasable register(Grant grant);

  /**
   * Denies peers access to a registered grant that is still draining, without disturbing its local
   * users. A device that checks the grant at each access has nothing to do.
   */
  default void bar(Grant grant) {}

  /**
   * Starts a connection that will carry this node's transfers to one peer.
   *
   * @param poller names the owner of the link. One thread at a time posts to, polls and arms all
   *     links and channels of a poller, so they may share a completion queue. Any other thread may
   *     close or query one of them meanwhile. Each is polled only while it has work or has been
   *     woken.
   */
  PendingLink dial(int poller);

  /**
   * As {@link #dial(int)}, on one of the {@linkplain Pending.Route#rails rails} to that peer. The
   * first is zero.
   */
  default PendingLink dial(int poller, int rail) {
    return dial(poller);
  }

  /**
   * Answers a peer's {@link PendingLink#offer()}. The end is ready for traffic on return. A
   * malformed offer is refused with an exception.
   */
  PassiveEnd accept(byte[] offer);

  /** Starts a channel to one peer. {@code poller} is as for {@link #dial}. */
  Pending<Channel> dialChannel(int poller);

  /** As {@link #dialChannel(int)}, on one of the rails to that peer. */
  default Pending<Channel> dialChannel(int poller, int rail) {
    return dialChannel(poller);
  }

  /**
   * Answers the offer of a peer's {@link #dialChannel}. A malformed one is refused with an
   * exception.
   */
  AcceptedChannel acceptChannel(byte[] offer, int poller);

  /** Asks for {@code wake} to be run, on any thread, when {@link #serviceEvents} has work. */
  default void watch(Runnable wake) {}

  /**
   * Reads and acts on what has happened to the device, such as a port going down.
   *
   * @return a line for the log about each event that its operator should know of
   */
  default List<String> serviceEvents() {
    return List.of();
  }

  /**
   * Frees the device, with any registration, pending link and passive end that is left. Links and
   * channels must have been closed. Never throws; idempotent.
   */
  @Override
  void close();
}
