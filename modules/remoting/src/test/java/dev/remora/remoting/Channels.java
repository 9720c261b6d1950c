package dev.remora.remoting;

import dev.remora.internal.manager.Interceptors;
import dev.remora.internal.transport.memory.Allocator;
import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.Pending;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A node's ends of its lanes, in both directions, for a test to freeze or cut. Thread-safe. */
public final class Channels extends Interceptors {
  private final Set<FaultyChannel> open = ConcurrentHashMap.newKeySet();
  private final AtomicInteger made = new AtomicInteger();
  private volatile Consumer<FaultyChannel> onNew = _ -> {};

  /** Fails the present channels. */
  public void cut() {
    List.copyOf(open).forEach(FaultyChannel::cut);
  }

  /** Has the present channels read nothing more, with no sign of a failure. */
  public void freeze() {
    open.forEach(channel -> channel.setFrozen(true));
  }

  void freezeNew() {
    onNew = channel -> channel.setFrozen(true);
  }

  void cutNew() {
    onNew = FaultyChannel::cut;
  }

  synchronized void heal() {
    onNew = _ -> {};
    open.forEach(channel -> channel.setFrozen(false));
  }

  /** How many channels the node has had. */
  public int made() {
    return made.get();
  }

  @Override
  public Availability device(String transport, Supplier<Availability> real) {
    Availability found = real.get();
    return found instanceof Availability.Available(Device device)
        ? new Availability.Available(wrap(device))
        : found;
  }

  private Device wrap(Device device) {
    Class<?>[] types =
        device instanceof Allocator
            ? new Class<?>[] {Device.class, Allocator.class}
            : new Class<?>[] {Device.class};
    return (Device)
        Proxy.newProxyInstance(
            Device.class.getClassLoader(),
            types,
            (_, method, arguments) -> {
              try {
                return switch (method.getName()) {
                  case "dialChannel" ->
                      wrap(
                          device.dialChannel(
                              (int) arguments[0], arguments.length > 1 ? (int) arguments[1] : 0));
                  case "acceptChannel" ->
                      wrap(device.acceptChannel((byte[]) arguments[0], (int) arguments[1]));
                  default -> method.invoke(device, arguments);
                };
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  private AcceptedChannel wrap(AcceptedChannel accepted) {
    return new AcceptedChannel(wrap(accepted.channel()), accepted.answer());
  }

  private Pending<Channel> wrap(Pending<Channel> pending) {
    return new Pending<>() {
      @Override
      public byte[] offer() {
        return pending.offer();
      }

      @Override
      public CompletionStage<Channel> connect(byte[] answer) {
        return pending.connect(answer).thenApply(channel -> wrap(channel));
      }

      @Override
      public Route route() {
        return pending.route();
      }

      @Override
      public void close() {
        pending.close();
      }
    };
  }

  private synchronized Channel wrap(Channel real) {
    var channel = new FaultyChannel(real, open::remove);
    onNew.accept(channel);
    open.add(channel);
    made.incrementAndGet();
    return channel;
  }
}
