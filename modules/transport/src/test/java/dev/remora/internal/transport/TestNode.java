package dev.remora.internal.transport;

import static org.awaitility.Awaitility.await;

import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.memory.Allocator;
import dev.remora.internal.transport.memory.Block;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Device;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** A device with its grants and memory: one node, without actors. */
public final class TestNode implements AutoCloseable {
  private static final AtomicInteger POLLERS = new AtomicInteger();

  private final GrantTable grants = new GrantTable();
  private final Device device;
  private final Map<Grant, Releasable> registrations = new LinkedHashMap<>();
  private final List<Block> blocks = new ArrayList<>();

  /** Skips the test if the device is missing. */
  public TestNode(Function<GrantTable, Availability> open) {
    device = Prerequisite.device(open.apply(grants));
  }

  /** A number for a link or channel that shares nothing with any other. */
  public static int newPoller() {
    return POLLERS.incrementAndGet();
  }

  public static void release(Releasable resource) {
    if (!resource.tryRelease()) {
      await()
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(1))
          .atMost(Duration.ofMinutes(1))
          .until(resource::tryRelease);
    }
  }

  public Device device() {
    return device;
  }

  /** Memory as {@code allocate} gives it: the device's own, if it has any. */
  public Grant allocate(long size) {
    return grant(
        keep(device instanceof Allocator own ? own.allocate(size) : Block.allocatePrivate(size)));
  }

  /** Memory as {@code register} gets it. */
  public Grant register(long size) {
    return grant(keep(Block.allocatePrivate(size)));
  }

  public Grant grant(MemorySegment memory) {
    return grant(memory, Grant.Purpose.HANDLE, null);
  }

  public Grant grant(MemorySegment memory, Grant.Purpose purpose, Grant parent) {
    Grant grant = grants.add(memory, null, purpose, parent);
    registrations.put(grant, device.register(grant));
    return grant;
  }

  /** Revokes the grant, and leaves its memory in place to be looked at. */
  public void revoke(Grant grant) {
    device.bar(grant);
    grant.revoke().toCompletableFuture().orTimeout(1, TimeUnit.MINUTES).join();
    release(registrations.remove(grant));
    grants.remove(grant);
  }

  private MemorySegment keep(Block block) {
    blocks.add(block);
    return block.segment();
  }

  @Override
  public void close() {
    List.copyOf(registrations.keySet()).forEach(this::revoke);
    blocks.forEach(TestNode::release);
    device.close();
  }
}
