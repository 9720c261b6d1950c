package dev.remora.it;

import static java.util.Objects.requireNonNull;

import dev.remora.Results;
import dev.remora.internal.manager.Interceptors;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.PendingLink;
import dev.remora.internal.wire.Messenger;
import dev.remora.internal.wire.Wire;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** What a test may do to one node's handshakes and devices. */
class Faults extends Interceptors {
  /** A message to another manager, and the means to send it, any number of times. */
  record Letter(Wire message, Runnable delivery) {
    void deliver() {
      delivery.run();
    }
  }

  static final BiFunction<String, ChunkStatus, ChunkStatus> TRUTHFUL = (_, status) -> status;

  final AtomicInteger accepts = new AtomicInteger();
  final AtomicInteger registrations = new AtomicInteger();
  final AtomicInteger channels = new AtomicInteger();
  final AtomicInteger links = new AtomicInteger();
  final AtomicInteger forwards = new AtomicInteger();
  final AtomicInteger posts = new AtomicInteger();

  /** The calls of {@code progress} that had new work to send. */
  final AtomicInteger doorbells = new AtomicInteger();

  /** Devices and links that have been opened and not closed. */
  final AtomicInteger unclosed = new AtomicInteger();

  final List<Letter> sent = new CopyOnWriteArrayList<>();
  final BlockingQueue<Letter> held = new LinkedBlockingQueue<>();

  /** Which messages go to {@link #held} and not to their receiver. */
  volatile Predicate<Wire> holds = _ -> false;

  /** Runs in the device's actor before each passive end is made. */
  volatile Runnable beforeAccept = () -> {};

  /** Changes what the links of a transport report. */
  volatile BiFunction<String, ChunkStatus, ChunkStatus> reports = TRUTHFUL;

  /** Runs in the device's actor before each registration. */
  volatile Runnable beforeRegister = () -> {};

  /** While this is set, links take work and do none. */
  volatile boolean stalled;

  /** What the links say of their health, in place of the truth. */
  volatile String linkFailure;

  /** The wake-up that a link was last armed with. */
  volatile Runnable wake = () -> {};

  private volatile boolean posted;
  private String withheld = "";

  /** For a node that has no device for one transport. */
  static Faults without(String transport) {
    Faults faults = new Faults();
    faults.withheld = transport;
    return faults;
  }

  void heal() {
    holds = _ -> false;
    beforeAccept = () -> {};
  }

  void resume() {
    stalled = false;
    wake.run();
  }

  Letter nextHeld() throws InterruptedException {
    return requireNonNull(held.poll(Results.PATIENCE.toSeconds(), TimeUnit.SECONDS));
  }

  long sentCount(Class<? extends Wire> type) {
    return sent.stream().filter(letter -> type.isInstance(letter.message)).count();
  }

  /** An operation on the caller's thread would go past a link's faults. */
  @Override
  public boolean allowsDirect() {
    return !stalled && linkFailure == null && reports.equals(TRUTHFUL);
  }

  @Override
  public Messenger messenger(Messenger real) {
    return (to, message) -> {
      Letter letter = new Letter(message, () -> real.send(to, message));
      if (message instanceof Wire.Handshake) {
        sent.add(letter);
      }
      if (message instanceof Wire.Run || message instanceof Wire.RunEach) {
        forwards.incrementAndGet();
      }
      if (holds.test(message)) {
        held.add(letter);
      } else {
        letter.deliver();
      }
    };
  }

  @Override
  public Availability device(String transport, Supplier<Availability> real) {
    Availability found =
        transport.equals(withheld) ? new Availability.Missing("it is withheld") : real.get();
    if (found instanceof Availability.Available) {
      unclosed.incrementAndGet();
    }
    return found instanceof Availability.Available(Device device)
        ? new Availability.Available(Spy.on(Device.class, device, this::onDevice))
        : found;
  }

  private Object onDevice(String method, Object[] arguments, Callable<Object> call)
      throws Exception {
    if (method.equals("close")) {
      unclosed.decrementAndGet();
    } else if (method.equals("accept")) {
      accepts.incrementAndGet();
      beforeAccept.run();
    } else if (method.equals("acceptChannel")) {
      channels.incrementAndGet();
    } else if (method.equals("register")) {
      registrations.incrementAndGet();
      beforeRegister.run();
    }
    Object result = call.call();
    return result instanceof PendingLink it
        ? Spy.on(PendingLink.class, it, this::onPending)
        : result;
  }

  private Object onPending(String method, Object[] arguments, Callable<Object> call)
      throws Exception {
    Object result = call.call();
    return result instanceof CompletionStage<?> stage
        ? stage.thenApply(
            link -> {
              links.incrementAndGet();
              unclosed.incrementAndGet();
              return Spy.on(
                  Link.class,
                  (Link) link,
                  (name, values, linkCall) -> onLink((Link) link, name, values, linkCall));
            })
        : result;
  }

  private Object onLink(Link link, String method, Object[] arguments, Callable<Object> call)
      throws Exception {
    if (method.equals("close")) {
      unclosed.decrementAndGet();
    } else if (method.equals("post")) {
      posts.incrementAndGet();
      posted = true;
    } else if (method.equals("arm")) {
      wake = (Runnable) arguments[0];
    } else if (method.equals("failure") && linkFailure != null) {
      return linkFailure;
    } else if (method.equals("progress") && stalled) {
      return 0;
    } else if (method.equals("progress")) {
      doorbells.addAndGet(posted ? 1 : 0);
      posted = false;
      Completions real = (Completions) arguments[0];
      arguments[0] =
          (Completions)
              (work, status, touched) ->
                  real.onChunk(work, reports.apply(link.transport(), status), touched);
    }
    return call.call();
  }
}
