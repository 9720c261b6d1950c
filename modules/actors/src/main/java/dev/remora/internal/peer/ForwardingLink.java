package dev.remora.internal.peer;

import dev.remora.internal.transport.spi.Abilities;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.Link;
import org.jspecify.annotations.Nullable;

/** Passes every call on to another link. */
abstract class ForwardingLink implements Link {
  final Link link;

  ForwardingLink(Link link) {
    this.link = link;
  }

  @Override
  public String transport() {
    return link.transport();
  }

  @Override
  public long chunkBytes() {
    return link.chunkBytes();
  }

  @Override
  public Abilities abilities() {
    return link.abilities();
  }

  @Override
  public boolean hasRoom() {
    return link.hasRoom();
  }

  @Override
  public void post(Chunk work) {
    link.post(work);
  }

  @Override
  public int progress(Completions completions) {
    return link.progress(completions);
  }

  @Override
  public void arm(Runnable wake) {
    link.arm(wake);
  }

  @Override
  public @Nullable String failure() {
    return link.failure();
  }

  @Override
  public String state() {
    return link.state();
  }

  @Override
  public void close(Completions completions) {
    link.close(completions);
  }
}
