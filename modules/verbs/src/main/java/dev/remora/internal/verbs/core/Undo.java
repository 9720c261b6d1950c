package dev.remora.internal.verbs.core;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Closes the resources of a set-up that fails, the newest first. One that succeeds calls {@link
 * #keepFor}.
 */
public final class Undo implements AutoCloseable {
  private final Deque<Resource> made = new ArrayDeque<>();

  public <R extends Resource> R add(R resource) {
    made.push(resource);
    return resource;
  }

  /** Leaves all open, as {@code owner} has taken it over. */
  public <T> T keepFor(T owner) {
    made.clear();
    return owner;
  }

  @Override
  public void close() {
    made.forEach(Resource::close);
  }
}
