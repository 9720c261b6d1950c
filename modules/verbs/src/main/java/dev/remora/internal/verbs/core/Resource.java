package dev.remora.internal.verbs.core;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A native object. Only its owner's {@link #close} destroys it, so closing a child never frees a
 * parent that belongs to another thread.
 */
public abstract class Resource implements AutoCloseable {
  private final List<Resource> parents;
  private final AtomicInteger openChildren = new AtomicInteger();
  private final AtomicBoolean closed = new AtomicBoolean();

  /** The native object must exist by now, so that a failure to make it holds no parent. */
  protected Resource(Resource... parents) {
    this.parents = List.of(parents);
    this.parents.forEach(parent -> parent.openChildren.incrementAndGet());
  }

  /** Frees the native object. Runs once, and never throws. */
  protected abstract void destroy();

  public final boolean isClosed() {
    return closed.get();
  }

  /** Leaves an object with open children alone, for a later call: they would crash without it. */
  @Override
  public final void close() {
    if (openChildren.get() > 0) {
      Calls.LOG.log(
          System.Logger.Level.WARNING,
          getClass().getSimpleName() + " is not freed, because a link or channel still uses it");
    } else if (closed.compareAndSet(false, true)) {
      destroy();
      parents.forEach(parent -> parent.openChildren.decrementAndGet());
    }
  }
}
