package dev.remora.internal.shm.rma;

import dev.remora.internal.shm.control.Answer;
import dev.remora.internal.shm.control.ControlFile;
import dev.remora.internal.shm.control.ExitWatch;
import dev.remora.internal.shm.control.GrantEntries;
import dev.remora.internal.shm.control.Header;
import dev.remora.internal.shm.control.Identity;
import dev.remora.internal.shm.control.Lane;
import dev.remora.internal.shm.control.LivenessLock;
import dev.remora.internal.shm.control.MemFile;
import dev.remora.internal.shm.control.Shm;
import dev.remora.internal.transport.local.CopyingLink;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.DirectAccess;
import dev.remora.internal.transport.spi.Verb;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The initiator's end of a connection. It checks each chunk against the owner's own table. */
public final class ShmLink extends CopyingLink {
  private static final String OWNER_GONE = "the peer has exited or closed its shared-memory device";
  private static final String LANE_CLOSED = "the peer has closed the connection";

  private final ControlFile control;
  private final long livenessWord;
  private final GrantEntries grants;
  private final Lane lane;
  private final PeerSlabs slabs;
  private final ProcessMemory process;
  private final ShmDirectAccess direct;
  private @Nullable String failure;
  private @Nullable ExitWatch exitWatch;
  private boolean freed;

  private ShmLink(ControlFile control, Answer answer) throws IOException {
    Identity owner = answer.owner();
    Header header = control.header();
    this.control = control;
    this.livenessWord = header.livenessWord();
    this.grants = control.grants();
    this.lane = control.pollerLane(answer);
    this.process = new ProcessMemory(owner.pid(), header);
    this.slabs =
        new PeerSlabs(
            MemFile.openOf(owner.pid(), header.dataFd(), MemFile.Kind.DATA, owner.nonce()),
            control.slabs());
    this.direct = new ShmDirectAccess(control, answer, slabs);
  }

  public static ShmLink connect(Answer answer) throws IOException {
    ControlFile control = ControlFile.mapOf(answer.owner());
    try {
      return new ShmLink(control, answer);
    } catch (IOException | RuntimeException e) {
      control.unmap();
      throw e;
    }
  }

  /** Takes over the watch, which wakes the link when the owner exits. */
  void wakeOn(ExitWatch watch) {
    exitWatch = watch;
  }

  @Override
  public void arm(Runnable wake) {
    if (exitWatch != null) {
      exitWatch.setWake(wake);
      if (failure() != null) {
        wake.run();
      }
    }
  }

  @Override
  public DirectAccess direct() {
    return direct;
  }

  @Override
  public String transport() {
    return Shm.TRANSPORT;
  }

  @Override
  public @Nullable String failure() {
    if (failure == null && !(lane.isOpen() && LivenessLock.isHeld(livenessWord))) {
      failure = causeOfEnd();
    }
    return failure;
  }

  /** To be read after the lane, because a device that closes gives up its lock first. */
  private String causeOfEnd() {
    return LivenessLock.isHeld(livenessWord) ? LANE_CLOSED : OWNER_GONE;
  }

  @Override
  protected void copy(Chunk chunk, Completions completions) {
    GrantRef remote = chunk.remote();
    // Stale handles stay out of the lane, where they would delay the release of their slot.
    if (!grants.holds(remote.slot(), remote.key())) {
      completions.onChunk(chunk, ChunkStatus.STALE, false);
    } else if (!chunk.hasUsableLocalEnd()) {
      completions.onChunk(chunk, ChunkStatus.BAD_MEMORY, false);
    } else if (!lane.tryEnter(remote.slot())) {
      failure = causeOfEnd();
      completions.onChunk(chunk, ChunkStatus.NOT_RUN, false);
    } else {
      ChunkStatus status;
      try {
        status = checkAndMove(chunk);
      } finally {
        lane.leave();
      }
      report(chunk, status, completions);
    }
  }

  private ChunkStatus checkAndMove(Chunk chunk) {
    int slot = chunk.remote().slot();

    if (!grants.holds(slot, chunk.remote().key())) {
      return ChunkStatus.STALE;
    }
    if (!fits(chunk, grants.size(slot))
        || (chunk.verb() != Verb.READ && !grants.isWritable(slot))) {
      return ChunkStatus.DENIED;
    }
    int slab = grants.slab(slot);
    if (chunk.verb().isAtomic() && slab == GrantEntries.NO_SLAB) {
      return ChunkStatus.OUT_OF_REACH;
    }
    try {
      long start = grants.position(slot);
      if (slab == GrantEntries.NO_SLAB) {
        return process.move(chunk, start);
      }
      slabs.prepare(chunk, slab, start, grants.size(slot));
      return run(chunk, slabs.get(slab), start);
    } catch (IllegalStateException | WrongThreadException | InternalError closedOrTruncated) {
      return ChunkStatus.BAD_MEMORY;
    } catch (IOException e) {
      failure = "the peer's memory is out of reach: " + e.getMessage();
      return ChunkStatus.LOST;
    }
  }

  private void report(Chunk chunk, ChunkStatus status, Completions completions) {
    boolean touched =
        status == ChunkStatus.DONE
            || status == ChunkStatus.BAD_MEMORY
            || status == ChunkStatus.LOST;
    // A mapping outlives its owner, so a copy succeeds even if the owner died during it.
    if (LivenessLock.isHeld(livenessWord)) {
      completions.onChunk(chunk, status, touched);
    } else {
      failure = OWNER_GONE;
      completions.onChunk(chunk, touched ? ChunkStatus.LOST : ChunkStatus.NOT_RUN, touched);
    }
  }

  @Override
  public void free() {
    if (!freed) {
      freed = true;
      // With a failure set, nothing reads the mappings again.
      failure = Objects.requireNonNullElse(failure, "the link is closed");
      if (exitWatch != null) {
        exitWatch.close();
      }
      direct.close();
      slabs.close();
      control.unmap();
    }
  }
}
