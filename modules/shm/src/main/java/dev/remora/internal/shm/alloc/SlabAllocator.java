package dev.remora.internal.shm.alloc;

import static java.util.Objects.requireNonNull;

import dev.remora.internal.shm.control.ControlFile;
import dev.remora.internal.shm.control.Mappings;
import dev.remora.internal.shm.control.MemFile;
import dev.remora.internal.shm.control.SlabEntries;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Allocator;
import dev.remora.internal.transport.memory.Block;
import dev.remora.internal.transport.os.Libc;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Carves blocks from the sparse data file. Rounding sizes up wastes addresses, not pages. */
public final class SlabAllocator implements Allocator {
  public static final long WARM_BYTES = 64L << 20;

  private static final long MIN_SLAB_BYTES = 64L << 20;
  private static final long MIN_CELL_BYTES = 64;

  private final MemFile file;
  private final SlabEntries entries;
  private final long physicalBytes;
  private final long pageBytes;
  private final FreeCells free = new FreeCells(WARM_BYTES);
  private final List<Slab> slabs = new ArrayList<>();

  private final NavigableMap<Long, Cell> heldByAddress = new TreeMap<>();
  private long fileBytes;
  private boolean closed;

  public SlabAllocator(MemFile file, SlabEntries entries) {
    this.file = file;
    this.entries = entries;
    this.physicalBytes = Libc.physicalBytes();
    this.pageBytes = Libc.pageBytes();
  }

  @Override
  @SuppressWarnings("MustBeClosedChecker") // The block closes the arena.
  public Block allocate(long size) {
    if (size < 0) {
      throw new TransportException(Fault.INVALID, "cannot allocate " + size + " bytes");
    }
    // A sparse file takes any size, and a shortage would show only when the kernel kills the
    // process.
    if (size > physicalBytes) {
      throw outOfMemory(size, "this machine has " + physicalBytes + " bytes in all");
    }
    Cell cell = take(size);
    cell.slab.prepare(cell, size);
    cell.holders = 1;
    cell.slab.onBlockOpened();
    heldByAddress.put(cell.memory().address(), cell);
    Arena arena = Arena.ofShared();
    return new Block(
        arena,
        cell.memory().reinterpret(size, arena, null),
        () -> {
          cell.slab.onBlockClosed();
          drop(cell);
        });
  }

  /** Keeps the cell that holds this memory from reuse until {@link #drop}; null if none does. */
  public @Nullable Cell hold(MemorySegment memory) {
    Map.Entry<Long, Cell> below = heldByAddress.floorEntry(memory.address());
    if (below == null || !below.getValue().contains(memory)) {
      return null;
    }
    below.getValue().holders++;
    return below.getValue();
  }

  public void drop(Cell cell) {
    if (--cell.holders == 0 && !closed) {
      heldByAddress.remove(cell.memory().address());
      free.add(cell);
    }
  }

  /** Open blocks stay usable, and keep their slabs until they are released. */
  public void close() {
    closed = true;
    slabs.forEach(Slab::retire);
  }

  private Cell take(long size) {
    long cellBytes = Long.highestOneBit(Math.max(size, MIN_CELL_BYTES) - 1) << 1;
    // A slab that was made for one large block is kept for the next of that size.
    long slabBytes = Math.max(MIN_SLAB_BYTES, cellBytes);
    Cell cell = free.take(cellBytes, slabBytes);
    if (cell != null) {
      return cell;
    }
    try {
      free.add(new Cell(addSlab(slabBytes), 0, slabBytes));
    } catch (IOException e) {
      throw outOfMemory(size, e.getMessage() + "; see ulimit -v, ulimit -f and vm.max_map_count");
    }
    return requireNonNull(free.take(cellBytes, slabBytes));
  }

  private Slab addSlab(long size) throws IOException {
    if (slabs.size() == ControlFile.MAX_SLABS) {
      throw new IOException("all " + slabs.size() + " slabs are taken");
    }
    long offset =
        Math.ceilDiv(fileBytes, Mappings.slabAlignment(size)) * Mappings.slabAlignment(size);
    file.growTo(offset + size);
    var slab = new Slab(slabs.size(), file.mapSlab(offset, size), pageBytes);
    entries.publish(slab.number(), offset, size);
    fileBytes = offset + size;
    slabs.add(slab);
    return slab;
  }

  private static TransportException outOfMemory(long size, String why) {
    return new TransportException(
        Fault.OUT_OF_MEMORY, "cannot allocate " + size + " bytes of shared memory: " + why);
  }
}
