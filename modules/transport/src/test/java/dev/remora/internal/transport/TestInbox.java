package dev.remora.internal.transport;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.message.Destination;
import dev.remora.internal.transport.message.Receive;
import dev.remora.internal.transport.message.ReceiveQueue;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** An inbox without actors, which keeps a copy of each message. */
public final class TestInbox implements AutoCloseable {
  /** A message, with a copy of its bytes. */
  public record Arrival(int sender, Receive receive, MemorySegment bytes, OptionalInt immediate) {}

  private static final AtomicLong NUMBERS = new AtomicLong();

  public final long number = NUMBERS.incrementAndGet();
  public final ReceiveQueue receives;
  public final BlockingQueue<Arrival> arrivals = new LinkedBlockingQueue<>();
  public final BlockingQueue<String> failures = new LinkedBlockingQueue<>();

  /** What each delivery returns. */
  public volatile CompletableFuture<?> delivery = CompletableFuture.completedFuture(true);

  public TestInbox(int maxBytes) {
    receives = new ReceiveQueue(maxBytes, failures::add);
  }

  /** Posts receives in new memory. */
  public void post(int count) {
    Grant grant = new GrantTable().add(Arena.ofAuto().allocate((long) count * receives.maxBytes()));
    for (long i = 0; i < count; i++) {
      post(new Receive(grant, i * receives.maxBytes(), true));
    }
  }

  public void post(Receive receive) {
    assertThat(receive.grant().tryAcquire()).isTrue();
    receives.post(receive);
  }

  public Destination destinationFor(int sender) {
    return new Destination(
        receives,
        (receive, length, immediate) -> {
          byte[] bytes =
              receive
                  .grant()
                  .memory()
                  .asSlice(receive.offset(), length)
                  .toArray(ValueLayout.JAVA_BYTE);
          receive.grant().release();
          arrivals.add(new Arrival(sender, receive, MemorySegment.ofArray(bytes), immediate));
          return delivery;
        });
  }

  public Arrival next() {
    try {
      return requireNonNull(arrivals.poll(1, TimeUnit.MINUTES), "an arrival");
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  public List<Integer> immediates() {
    return arrivals.stream().map(it -> it.immediate().orElseThrow()).toList();
  }

  @Override
  public void close() {
    receives.close().orTimeout(1, TimeUnit.MINUTES).join();
  }
}
