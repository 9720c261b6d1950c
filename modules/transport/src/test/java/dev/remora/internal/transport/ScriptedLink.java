package dev.remora.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.spi.Abilities;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.Link;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** A link that moves nothing: the test decides when and how each chunk ends. */
public final class ScriptedLink implements Link {
  private record Ending(Chunk chunk, ChunkStatus status) {}

  public final List<Chunk> held = new ArrayList<>();
  public final List<String> posted = new ArrayList<>();
  public ChunkStatus onClose = ChunkStatus.LOST;
  public String failure;
  public boolean closed;
  public Abilities abilities = Abilities.PLAIN;

  private final Deque<Ending> endings = new ArrayDeque<>();
  private final long chunkBytes;
  private final int depth;

  public ScriptedLink(long chunkBytes, int depth) {
    this.chunkBytes = chunkBytes;
    this.depth = depth;
  }

  public void end(int index, ChunkStatus status) {
    endings.add(new Ending(held.remove(index), status));
  }

  @Override
  public String transport() {
    return "scripted";
  }

  @Override
  public long chunkBytes() {
    return chunkBytes;
  }

  @Override
  public Abilities abilities() {
    return abilities;
  }

  @Override
  public boolean hasRoom() {
    return held.size() + endings.size() < depth;
  }

  @Override
  public void post(Chunk chunk) {
    assertThat(hasRoom()).isTrue();
    if (chunk.verb().isMove()) {
      assertThat(chunk.length()).isLessThanOrEqualTo(chunkBytes);
    }
    assertThat(chunk.pieces()).isBetween(1, abilities.maxPieces(chunk.ofTransfer()));
    assertThat(!chunk.isFenced() || abilities.fences()).isTrue();
    held.add(chunk);
    posted.add(chunk.remoteOffset() + "+" + chunk.length());
  }

  @Override
  public int progress(Completions completions) {
    int count = endings.size();
    while (!endings.isEmpty()) {
      Ending ending = endings.remove();
      boolean touched = ending.status == ChunkStatus.DONE || ending.status == ChunkStatus.LOST;
      completions.onChunk(ending.chunk, ending.status, touched);
    }
    return count;
  }

  @Override
  public void arm(Runnable wake) {}

  @Override
  public String failure() {
    return failure;
  }

  @Override
  public String state() {
    return failure == null ? "RTS" : "ERR";
  }

  @Override
  public void close(Completions completions) {
    closed = true;
    while (!held.isEmpty()) {
      end(0, onClose);
    }
    progress(completions);
  }
}
