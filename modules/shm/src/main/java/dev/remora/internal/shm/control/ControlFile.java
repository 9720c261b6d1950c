package dev.remora.internal.shm.control;

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;

import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.os.Libc;
import java.io.IOException;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** One mapping of a device's control file. The file is sparse: unused entries cost no memory. */
public record ControlFile(MemorySegment memory) {
  public static final int MAX_CONNECTIONS = 4096;

  /** How many threads at once may use a connection beside its poller. A power of two. */
  public static final int CALLER_LANES = 8;

  /** The poller's lane comes first. */
  private static final int LANES_PER_CONNECTION = 1 + CALLER_LANES;

  public static final int MAX_SLABS = 1 << 15;

  public static final StructLayout LAYOUT =
      MemoryLayout.structLayout(
          Header.LAYOUT.withName("header"),
          MemoryLayout.sequenceLayout(MAX_CONNECTIONS * (long) LANES_PER_CONNECTION, Lane.LAYOUT)
              .withName("lanes"),
          MemoryLayout.sequenceLayout(MAX_SLABS, SlabEntries.LAYOUT).withName("slabs"),
          MemoryLayout.sequenceLayout(GrantTable.CAPACITY, GrantEntries.LAYOUT).withName("grants"));

  /** Sizes and maps a new file, at an address that other processes are unlikely to use. */
  public static ControlFile create(MemFile file) throws IOException {
    long hint = ThreadLocalRandom.current().nextLong(1L << 44, 1L << 46) & -Libc.pageBytes();
    file.growTo(LAYOUT.byteSize());
    return new ControlFile(Mappings.map(hint, file.fd(), 0, LAYOUT.byteSize()));
  }

  public static ControlFile mapOf(Identity owner) throws IOException {
    try (MemFile file =
        MemFile.openOf(owner.pid(), owner.controlFd(), MemFile.Kind.CONTROL, owner.nonce())) {
      var control = new ControlFile(file.map(0, LAYOUT.byteSize()));
      if (!control.header().belongsTo(owner.nonce())) {
        control.unmap();
        throw new IOException("the peer's control file has a foreign header");
      }
      return control;
    }
  }

  public Header header() {
    return new Header(part("header"));
  }

  /** All lanes of the connection that this answer accepted. */
  public List<Lane> lanes(Answer answer) {
    long first = answer.connection() * (long) LANES_PER_CONNECTION;
    return part("lanes")
        .asSlice(Lane.LAYOUT.scale(0, first), Lane.LAYOUT.scale(0, LANES_PER_CONNECTION))
        .elements(Lane.LAYOUT)
        .map(line -> new Lane(line.address(), answer.generation()))
        .toList();
  }

  public Lane pollerLane(Answer answer) {
    return lanes(answer).getFirst();
  }

  public List<Lane> callerLanes(Answer answer) {
    return lanes(answer).subList(1, LANES_PER_CONNECTION);
  }

  public SlabEntries slabs() {
    return new SlabEntries(part("slabs"));
  }

  public GrantEntries grants() {
    return new GrantEntries(part("grants").address());
  }

  public void unmap() {
    Mappings.unmap(memory);
  }

  private MemorySegment part(String name) {
    return memory.asSlice(LAYOUT.byteOffset(groupElement(name)), LAYOUT.select(groupElement(name)));
  }
}
