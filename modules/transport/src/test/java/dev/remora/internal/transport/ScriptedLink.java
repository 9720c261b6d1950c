package dev.remora.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** A link that moves nothing: the test decides when and how each work ends. */
public final class ScriptedLink implements Link {
  private record Ending(Work work, WorkStatus status) {}

  public final List<Work> held = new ArrayList<>();
  public final List<String> posted = new ArrayList<>();
  public WorkStatus onClose = WorkStatus.LOST;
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

  public void end(int index, WorkStatus status) {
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
  public void post(Work work) {
    assertThat(hasRoom()).isTrue();
    if (work.verb().isMove()) {
      assertThat(work.length()).isLessThanOrEqualTo(chunkBytes);
    }
    assertThat(work.pieces()).isBetween(1, abilities.maxPieces(work.transfer.pieces));
    assertThat(!work.isFenced() || abilities.fences()).isTrue();
    if (work.verb() == Verb.WRITE && work.immediate().isPresent()) {
      assertThat(abilities.notifyingWrite()).isTrue();
    }
    held.add(work);
    posted.add(work.remoteOffset() + "+" + work.length());
  }

  @Override
  public int progress(Completions completions) {
    int count = endings.size();
    while (!endings.isEmpty()) {
      Ending ending = endings.remove();
      boolean touched = ending.status == WorkStatus.DONE || ending.status == WorkStatus.LOST;
      completions.onWork(ending.work, ending.status, touched);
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
