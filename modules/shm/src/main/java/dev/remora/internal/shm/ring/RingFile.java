package dev.remora.internal.shm.ring;

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;

import dev.remora.internal.shm.control.Mappings;
import dev.remora.internal.shm.control.MemFile;
import dev.remora.internal.transport.local.FrameRing;
import java.io.IOException;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;

/**
 * One mapping of a channel's two rings. Each channel has a new file, so a frozen peer that resumes
 * after the close cannot write to anything that is in use.
 */
public record RingFile(MemorySegment memory) {
  public static final StructLayout LAYOUT =
      MemoryLayout.structLayout(
          FrameRing.LAYOUT.withName("toAcceptor"), FrameRing.LAYOUT.withName("toDialer"));

  /** Sizes and maps a new file. */
  static RingFile create(MemFile file) throws IOException {
    file.growTo(LAYOUT.byteSize());
    return new RingFile(file.map(0, LAYOUT.byteSize()));
  }

  public static RingFile mapOf(ChannelAnswer answer) throws IOException {
    int pid = answer.acceptor().pid();
    try (MemFile file =
        MemFile.openOf(pid, answer.ringFd(), MemFile.Kind.RING, answer.ringNonce())) {
      return new RingFile(file.map(0, LAYOUT.byteSize()));
    }
  }

  public FrameRing toAcceptor() {
    return ring("toAcceptor");
  }

  FrameRing toDialer() {
    return ring("toDialer");
  }

  public void unmap() {
    Mappings.unmap(memory);
  }

  private FrameRing ring(String name) {
    return new FrameRing(memory.asSlice(LAYOUT.byteOffset(groupElement(name)), FrameRing.LAYOUT));
  }
}
