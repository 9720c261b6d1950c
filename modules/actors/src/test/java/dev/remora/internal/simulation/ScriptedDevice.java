package dev.remora.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.local.LocalChannel;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.Carrier;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.transport.spi.Pending;
import dev.remora.internal.transport.spi.PendingLink;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** A device that lists what it holds. Its links move no bytes, and its channels are local ones. */
public final class ScriptedDevice implements Device {
  /** What a device can hold. Both ends of a connection have the same number. */
  public enum Part {
    PENDING,
    LINK,
    PASSIVE_END,
    SENDER,
    RECEIVER,
    REGISTRATION
  }

  /** One thing that the device holds. */
  public record Held(Part part, long number) {}

  private static final AtomicLong NUMBERS = new AtomicLong();
  private static final Map<Long, LocalChannel.Ends> OFFERED = new HashMap<>();

  public final List<Held> held = new ArrayList<>();
  public final List<WatchedLink> links = new ArrayList<>();

  /** The calls that fail: dial, accept, connect or register. */
  public final Set<String> refuses = new HashSet<>();

  public Consumer<WatchedLink> onLink = link -> link.finishesChunks = true;

  /** While set, no passive end or registration can be released. */
  public boolean frozen;

  public int dials;
  public int accepts;

  private final String transport;
  private final List<Channel> senders = new ArrayList<>();

  public ScriptedDevice(String transport) {
    this.transport = transport;
  }

  public List<Long> numbersOf(Part part) {
    return held.stream().filter(it -> it.part == part).map(Held::number).sorted().toList();
  }

  /** All that the device holds but its registrations. */
  public List<Part> connections() {
    return held.stream().map(Held::part).filter(it -> it != Part.REGISTRATION).toList();
  }

  /** Closes the initiator's end of each channel that this device has accepted. */
  public void failChannels() {
    senders.forEach(Channel::close);
  }

  @Override
  public String transport() {
    return transport;
  }

  @Override
  public String description() {
    return "scripted";
  }

  @Override
  public Releasable register(Grant grant) {
    check("register");
    Held registration = hold(Part.REGISTRATION, grant.key());
    return () -> tryRelease(registration);
  }

  @Override
  public PendingLink dial(int poller) {
    return new DialedLink();
  }

  @Override
  public Pending<Channel> dialChannel(int poller) {
    return new DialedChannel();
  }

  @Override
  public PassiveEnd accept(byte[] offer) {
    Held end = hold(Part.PASSIVE_END, accepted(offer));
    return new PassiveEnd() {
      @Override
      public byte[] answer() {
        return offer;
      }

      @Override
      public boolean tryRelease() {
        return ScriptedDevice.this.tryRelease(end);
      }
    };
  }

  @Override
  public AcceptedChannel acceptChannel(byte[] offer, int poller) {
    long number = accepted(offer);
    LocalChannel.Ends ends = OFFERED.remove(number);
    if (ends == null) {
      throw new TransportException(Fault.UNREACHABLE, "the offer has been used");
    }
    senders.add(ends.sender());
    return new AcceptedChannel(heldChannel(ends.receiver(), hold(Part.RECEIVER, number)), offer);
  }

  /** Leaves the links and channels, which their owners must have closed. */
  @Override
  public void close() {
    frozen = false;
    held.removeIf(it -> it.part == Part.PENDING || it.part == Part.PASSIVE_END);
  }

  private long accepted(byte[] offer) {
    accepts++;
    check("accept");
    return ByteBuffer.wrap(offer).getLong();
  }

  private void check(String call) {
    if (refuses.contains(call)) {
      throw new TransportException(Fault.UNREACHABLE, transport + " refuses to " + call);
    }
  }

  private Held hold(Part part, long number) {
    held.add(new Held(part, number));
    return held.getLast();
  }

  private boolean tryRelease(Held resource) {
    if (!frozen) {
      held.remove(resource);
    }
    return !frozen;
  }

  private Channel heldChannel(Channel channel, Held resource) {
    return (Channel)
        Proxy.newProxyInstance(
            Channel.class.getClassLoader(),
            new Class<?>[] {Channel.class},
            (_, method, arguments) -> {
              if (method.getName().equals("close")) {
                held.remove(resource);
              }
              return method.getName().equals("transport")
                  ? transport
                  : method.invoke(channel, arguments);
            });
  }

  private abstract class Dialed<T extends Carrier> implements Pending<T> {
    final long number = NUMBERS.incrementAndGet();

    Dialed() {
      dials++;
      check("dial");
      hold(Part.PENDING, number);
    }

    abstract T carrier();

    @Override
    public byte[] offer() {
      return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }

    @Override
    public CompletionStage<T> connect(byte[] answer) {
      close();
      check("connect");
      assertThat(answer).as("the answer to this offer").isEqualTo(offer());
      return CompletableFuture.completedFuture(carrier());
    }

    @Override
    public void close() {
      held.remove(new Held(Part.PENDING, number));
      OFFERED.remove(number);
    }
  }

  private final class DialedLink extends Dialed<Link> implements PendingLink {
    @Override
    Link carrier() {
      Held resource = hold(Part.LINK, number);
      var link = new WatchedLink(transport, () -> held.remove(resource));
      onLink.accept(link);
      links.add(link);
      return link;
    }
  }

  private final class DialedChannel extends Dialed<Channel> {
    private final LocalChannel.Ends ends = LocalChannel.open();

    DialedChannel() {
      OFFERED.put(number, ends);
    }

    @Override
    Channel carrier() {
      return heldChannel(ends.sender(), hold(Part.SENDER, number));
    }
  }
}
