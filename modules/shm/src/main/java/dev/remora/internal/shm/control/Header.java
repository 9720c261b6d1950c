package dev.remora.internal.shm.control;

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.invoke.VarHandle;
import java.util.UUID;

/** The start of the control file. The owner writes it before any peer knows of the file. */
public record Header(MemorySegment memory) {
  /** Covers the control file's layout and protocol, the rings, and the handshakes. */
  static final int VERSION = 2;

  /** "RemoraSM" in ASCII. */
  static final long MAGIC = 0x52656d6f7261534dL;

  public static final StructLayout LAYOUT =
      MemoryLayout.structLayout(
          JAVA_LONG.withName("magic"),
          JAVA_INT.withName("version"),
          JAVA_INT.withName("dataFd"),
          MemoryLayout.sequenceLayout(2, JAVA_LONG).withName("nonce"),
          JAVA_LONG.withName("ownerAddress"),
          JAVA_LONG.withName("livenessOffset"),
          MemoryLayout.paddingLayout(16),
          MemoryLayout.sequenceLayout(16, JAVA_INT).withName("mutex"),
          JAVA_BYTE.withName("guard"),
          MemoryLayout.paddingLayout(63));

  private static final VarHandle MAGIC_FIELD = LAYOUT.varHandle(groupElement("magic"));
  private static final VarHandle VERSION_FIELD = LAYOUT.varHandle(groupElement("version"));
  private static final VarHandle DATA_FD = LAYOUT.varHandle(groupElement("dataFd"));
  private static final VarHandle OWNER_ADDRESS = LAYOUT.varHandle(groupElement("ownerAddress"));
  private static final VarHandle LIVENESS_OFFSET = LAYOUT.varHandle(groupElement("livenessOffset"));

  public void publish(UUID nonce, int dataFd, long livenessOffset) {
    MAGIC_FIELD.set(memory, 0L, MAGIC);
    VERSION_FIELD.set(memory, 0L, VERSION);
    DATA_FD.set(memory, 0L, dataFd);
    OWNER_ADDRESS.set(memory, 0L, memory.address());
    LIVENESS_OFFSET.set(memory, 0L, livenessOffset);
    nonce().copyFrom(bytesOf(nonce));
  }

  boolean belongsTo(UUID nonce) {
    return (long) MAGIC_FIELD.get(memory, 0L) == MAGIC
        && (int) VERSION_FIELD.get(memory, 0L) == VERSION
        && nonce().mismatch(bytesOf(nonce)) == -1;
  }

  public int dataFd() {
    return (int) DATA_FD.get(memory, 0L);
  }

  public MemorySegment nonce() {
    return field("nonce");
  }

  /** Room for a {@code pthread_mutex_t}. */
  public MemorySegment mutex() {
    return field("mutex");
  }

  /** The address of the mutex's futex word; see {@link LivenessLock}. */
  public long livenessWord() {
    return mutex().asSlice((long) LIVENESS_OFFSET.get(memory, 0L), JAVA_INT).address();
  }

  /**
   * A byte that each {@code process_vm} call moves first, to check the pid; see {@code
   * ProcessMemory}.
   */
  public MemorySegment guard() {
    return field("guard");
  }

  /** Where a field of this header lies in the owner's address space. */
  public long addressAtOwner(MemorySegment field) {
    return (long) OWNER_ADDRESS.get(memory, 0L) + (field.address() - memory.address());
  }

  private MemorySegment field(String name) {
    return memory.asSlice(LAYOUT.byteOffset(groupElement(name)), LAYOUT.select(groupElement(name)));
  }

  private static MemorySegment bytesOf(UUID nonce) {
    return MemorySegment.ofArray(
        new long[] {nonce.getMostSignificantBits(), nonce.getLeastSignificantBits()});
  }
}
