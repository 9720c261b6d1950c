package dev.remora.internal.transport.local;

import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.GpuMemory;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.memory.MemoryFaults;
import dev.remora.internal.transport.spi.Abilities;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.DirectAccess;
import dev.remora.internal.transport.spi.Verb;
import org.jspecify.annotations.Nullable;

/** Copies between two grants of one node. A transfer's creator has pinned both. */
public final class LocalLink extends CopyingLink {
  public static final String TRANSPORT = "local";

  /** Each call of the CUDA driver costs microseconds. */
  private static final long GPU_CHUNK_BYTES = 1 << 20;

  private static final Abilities WITH_GPUS =
      new Abilities(1, 1, Abilities.Atomics.CPU, false, true);

  private final GrantTable grants;
  private final boolean reachesGpus;
  private @Nullable String failure;

  public LocalLink(GrantTable grants) {
    this(grants, false);
  }

  /**
   * A copy of GPU memory waits for the driver, so a link that reaches GPUs must not run on a
   * polling thread.
   */
  public LocalLink(GrantTable grants, boolean reachesGpus) {
    this.grants = grants;
    this.reachesGpus = reachesGpus;
  }

  @Override
  public Abilities abilities() {
    return reachesGpus ? WITH_GPUS : super.abilities();
  }

  @Override
  public long chunkBytes() {
    return reachesGpus ? GPU_CHUNK_BYTES : super.chunkBytes();
  }

  @Override
  public DirectAccess direct() {
    return new LocalAccess(grants);
  }

  @Override
  public String transport() {
    return TRANSPORT;
  }

  @Override
  public @Nullable String failure() {
    return failure;
  }

  @Override
  protected void copy(Chunk chunk, Completions completions) {
    Grant far = grants.find(chunk.remote().slot(), chunk.remote().key());

    if (far == null) {
      completions.onChunk(chunk, ChunkStatus.STALE, false);
    } else if (!fits(chunk, far.memory().byteSize())
        || (chunk.verb() != Verb.READ && far.memory().isReadOnly())) {
      completions.onChunk(chunk, ChunkStatus.DENIED, false);
    } else if (!reachesGpus && !chunk.hasUsableLocalEnd()) {
      completions.onChunk(chunk, ChunkStatus.BAD_MEMORY, false);
    } else {
      ChunkStatus status = tryRun(chunk, far);
      completions.onChunk(chunk, status, status != ChunkStatus.DENIED);
    }
  }

  private ChunkStatus tryRun(Chunk chunk, Grant far) {
    try {
      return reachesGpus ? runWithGpu(chunk, far) : run(chunk, far.memory(), 0);
    } catch (TransportException e) {
      failure = e.getMessage();
      return ChunkStatus.LOST;
    } catch (IllegalStateException | InternalError closedOrTruncated) {
      return ChunkStatus.BAD_MEMORY;
    }
  }

  private static ChunkStatus runWithGpu(Chunk chunk, Grant far) {
    if (chunk.verb() == Verb.WRITE) {
      copyRange(chunk.local(), chunk.localOffset(), far, chunk.remoteOffset(), chunk.length());
    } else {
      copyRange(far, chunk.remoteOffset(), chunk.local(), chunk.localOffset(), chunk.length());
    }
    return ChunkStatus.DONE;
  }

  private static void copyRange(Grant source, long from, Grant target, long to, long length) {
    GpuMemory sourceGpu = source.gpu();
    GpuMemory targetGpu = target.gpu();
    if (sourceGpu != null && targetGpu != null) {
      sourceGpu.copyTo(from, targetGpu, to, length);
    } else if (sourceGpu != null) {
      sourceGpu.read(from, target.memory().asSlice(to, length));
    } else if (targetGpu != null) {
      targetGpu.write(to, source.memory().asSlice(from, length));
    } else {
      MemoryFaults.copy(source.memory(), from, target.memory(), to, length);
    }
  }

  @Override
  protected void free() {}
}
