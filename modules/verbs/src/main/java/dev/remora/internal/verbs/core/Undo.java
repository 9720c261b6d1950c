package dev.remora.internal.verbs.core;

import java.util.ArrayDeque;
import java.util.Deque;

/** Closes what a step has made so far, the newest first, unless the step gets to its end. */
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
