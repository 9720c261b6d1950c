package dev.remora.internal.verbs;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A native object, destroyed once it has been closed and so have all that were made from it. Any
 * thread may close one. Children are made only from a parent that is open.
 */
abstract class Resource implements AutoCloseable {
  private final List<Resource> parents;
  private final AtomicInteger holders = new AtomicInteger(1);
  private final AtomicBoolean closed = new AtomicBoolean();

  /** The native object must exist by now, so that a failure to make it holds no parent. */
  Resource(Resource... parents) {
    this.parents = List.of(parents);
    this.parents.forEach(parent -> parent.holders.incrementAndGet());
  }

  /** Frees the native object. Runs once, on the thread of the last holder, and never throws. */
  abstract void destroy();

  final boolean isClosed() {
    return closed.get();
  }

  @Override
  public final void close() {
    if (closed.compareAndSet(false, true)) {
      letGo();
    }
  }

  private void letGo() {
    if (holders.decrementAndGet() == 0) {
      destroy();
      parents.forEach(Resource::letGo);
    }
  }
}
