package dev.remora.internal.transport;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** An inbox without actors. A thread of its own owns its inlets, and never spins. */
public final class TestInbox implements AutoCloseable {
  /** A message, with a copy of its bytes. */
  public record Arrival(int sender, Receive receive, MemorySegment bytes, OptionalInt immediate) {}

  public final ReceiveQueue receives;
  public final BlockingQueue<Arrival> arrivals = new LinkedBlockingQueue<>();
  public final BlockingQueue<String> failures = new LinkedBlockingQueue<>();

  /** Runs before each arrival is queued, on the thread that delivers it. */
  public volatile Runnable onArrival = () -> {};

  private final TestNode node;
  private final Inlet inlet;
  private final ExecutorService owner = Executors.newSingleThreadExecutor();
  private final List<TestConnection> senders = new ArrayList<>();
  private boolean closed;

  public TestInbox(TestNode node, int maxBytes) {
    this.node = node;
    receives = new ReceiveQueue(maxBytes, failures::add);
    inlet = node.device().openInlet(receives);
  }

  /** Posts receives in new memory. */
  public Grant post(int count) {
    Grant grant = node.allocate((long) count * receives.maxBytes());
    for (long i = 0; i < count; i++) {
      post(new Receive(grant, i * receives.maxBytes(), true));
    }
    return grant;
  }

  public void post(Receive receive) {
    assertThat(receive.grant().tryAcquire()).isTrue();
    receives.post(receive);
  }

  /** Senders are numbered from zero, and closed with the inbox. */
  public TestConnection connect(Device from) {
    int number = senders.size();
    var sender = new TestConnection(from::dialInbox, offer -> accept(offer, number), this::release);
    senders.add(sender);
    return sender;
  }

  /** For a sender that is no {@link TestConnection}. */
  public PassiveEnd accept(byte[] offer, int sender) {
    return call(() -> inlet.accept(offer, arrivalsOf(sender)));
  }

  /** For a sender that comes by another way than the inlet. */
  public Arrivals arrivalsOf(int sender) {
    return (receive, length, immediate) -> {
      byte[] bytes =
          receive.grant().memory().asSlice(receive.offset(), length).toArray(ValueLayout.JAVA_BYTE);
      receive.grant().release();
      onArrival.run();
      arrivals.add(new Arrival(sender, receive, MemorySegment.ofArray(bytes), immediate));
    };
  }

  public void release(PassiveEnd end) {
    TestNode.release(() -> call(end::tryRelease));
  }

  public Arrival next() {
    try {
      return requireNonNull(arrivals.poll(1, TimeUnit.MINUTES), "an arrival");
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  /** Runs something as the inlet's owner. */
  public <T> T call(Supplier<T> call) {
    T result = CompletableFuture.supplyAsync(call, owner).join();
    wake();
    return result;
  }

  private void wake() {
    try {
      owner.execute(this::pump);
    } catch (RejectedExecutionException late) {
      // The inbox has been closed.
    }
  }

  private void pump() {
    if (closed) {
      return;
    }
    if (inlet.progress() == 0) {
      inlet.arm(this::wake);
      if (inlet.progress() == 0) {
        return;
      }
    }
    wake();
  }

  @Override
  public void close() {
    senders.forEach(TestConnection::close);
    call(
        () -> {
          inlet.close();
          closed = true;
          return true;
        });
    owner.close();
    receives.close();
  }
}
