package dev.remora.it;

import dev.remora.internal.runtime.Clock;
import dev.remora.internal.tcp.connect.ConnectionInfo;
import dev.remora.internal.tcp.connect.RailAnswer;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.transport.spi.Pending;
import dev.remora.internal.transport.spi.PendingLink;
import dev.remora.internal.wire.Messenger;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.pekko.actor.Cancellable;

/** Leads each of a node's TCP connections through the {@link Cable} of its path. */
final class Cabling extends Faults {
  /** How often this node has been asked to release the end of a peer's link, and has not. */
  final AtomicInteger refusedReleases = new AtomicInteger();

  /** While set, this node's managers' messages over remoting are lost. */
  volatile boolean remotingCut;

  /**
   * While set, this node does not release the ends of its peer's links, and so confirms no fence.
   */
  volatile boolean keepsEnds;

  /** A planted bug: this node says that such an end is released, and goes on serving it. */
  volatile boolean fakesReleases;

  /** Is given the delay of each timer that this node sets. */
  volatile Consumer<Duration> onTimer = _ -> {};

  private final List<Cable> cables;

  Cabling(List<Cable> cables) {
    this.cables = cables;
  }

  @Override
  void heal() {
    remotingCut = false;
    keepsEnds = false;
    fakesReleases = false;
    onTimer = _ -> {};
  }

  @Override
  public Messenger messenger(Messenger real) {
    return (to, message) -> {
      if (!remotingCut) {
        real.send(to, message);
      }
    };
  }

  @Override
  public Clock clock(Clock real) {
    return new Clock() {
      @Override
      public long nanoTime() {
        return real.nanoTime();
      }

      @Override
      public Cancellable schedule(Duration delay, Runnable action) {
        onTimer.accept(delay);
        return real.schedule(delay, action);
      }
    };
  }

  @Override
  public Availability device(String transport, Supplier<Availability> real) {
    Availability found = real.get();
    return found instanceof Availability.Available(Device device)
        ? new Availability.Available(Spy.on(Device.class, device, this::onDeviceCall))
        : found;
  }

  private Object onDeviceCall(String method, Object[] arguments, Callable<Object> call)
      throws Exception {
    Object result = call.call();
    return switch (method) {
      case "dial" -> Spy.on(PendingLink.class, (PendingLink) result, diverter(arguments, true));
      case "dialChannel" -> Spy.on(Pending.class, (Pending<?>) result, diverter(arguments, false));
      case "accept" -> Spy.on(PassiveEnd.class, (PassiveEnd) result, this::onEndCall);
      default -> result;
    };
  }

  private Object onEndCall(String method, Object[] arguments, Callable<Object> call)
      throws Exception {
    if (method.equals("tryRelease") && (keepsEnds || fakesReleases)) {
      refusedReleases.incrementAndGet();
      return fakesReleases;
    }
    return call.call();
  }

  /** Puts the cable's port into the peer's answer. */
  private Spy diverter(Object[] pollerAndRail, boolean link) {
    Cable cable = cables.get((int) pollerAndRail[1]);
    return (method, arguments, call) -> {
      if (method.equals("connect")) {
        byte[] answer = (byte[]) arguments[0];
        ConnectionInfo to = ConnectionInfo.fromBytes(answer);
        int port =
            cable.portFor(new InetSocketAddress(InetAddress.ofLiteral(to.host()), to.port()), link);
        var diverted =
            new ConnectionInfo(to.host(), port, to.name(), to.ticket(), to.password(), to.proof());
        arguments[0] = RailAnswer.after(to, answer).appendTo(diverted.toBytes());
      }
      return call.call();
    };
  }
}
