package dev.remora.internal.inbox;

import static dev.remora.RdmaInternals.handleOf;
import static java.util.Objects.requireNonNull;

import dev.remora.internal.memory.Pins;
import dev.remora.internal.memory.PooledMemory;
import dev.remora.internal.runtime.Node;
import dev.remora.internal.transport.message.Receive;

/**
 * A posted buffer on a GPU. Its message lands in a window of host memory, because any transport may
 * bring it.
 */
record GpuReceive(Receive target, PooledMemory.Window window) implements Receive.Onward {
  /**
   * Returns the receive to post in the target's place. The target's grant is pinned, and stays
   * pinned if this throws.
   */
  static Receive stage(Node node, Receive target, PooledMemory.Window window) {
    return new Receive(
        Pins.pin(node, handleOf(window.buffer()), true), 0, false, new GpuReceive(target, window));
  }

  @Override
  public Receive deliver(int length) {
    try {
      requireNonNull(target.grant().gpu())
          .write(target.offset(), window.memory().asSlice(0, length));
      return target;
    } catch (RuntimeException e) {
      target.grant().release();
      throw e;
    } finally {
      window.giveBack().run();
    }
  }

  @Override
  public void drop() {
    target.grant().release();
    window.giveBack().run();
  }
}
