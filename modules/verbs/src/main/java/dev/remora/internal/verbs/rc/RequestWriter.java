package dev.remora.internal.verbs.rc;

import java.lang.foreign.MemorySegment;

/**
 * The requests of one send queue that wait for its doorbell. Opcodes and flags are those of verbs.
 *
 * <p>A request is made in steps: {@link #start}, then its ranges or its inline bytes, {@link #add},
 * and last its remote end. One whose bytes could not be copied is given up by starting the next.
 */
public interface RequestWriter {
  int size();

  /** Whether one more request of any kind fits. */
  boolean hasRoom();

  boolean fitsInline(long length);

  void start(int opcode);

  void addRange(long address, long length, int lkey);

  /**
   * Copies inline bytes, to follow the first {@code at}; false if the source has gone. They are
   * taken now, or a user who closed the segment before the doorbell would crash the JVM.
   */
  boolean tryCopy(MemorySegment source, long offset, long at, long length);

  /** Says how many bytes have been copied. */
  void addCopied(long length);

  /** Ends the request, and returns a handle for the setters that holds until the next start. */
  long add(long id, int opcode, int flags);

  /** As {@link #addRange}, or {@link #addCopied} if the flags say inline, and then {@link #add}. */
  long addWithRange(long id, int opcode, int flags, long address, long length, int lkey);

  void setRemote(long request, long address, int rkey);

  /** {@code operand} is what is added or expected, and {@code update} what a swap stores. */
  void setAtomic(long request, long address, int rkey, long operand, long update);

  /**
   * Hands the requests, of which there must be some, to the NIC. The last asks for a completion.
   *
   * @return the error; after one, {@link #size} is the number of requests that were not taken
   */
  int ringDoorbell();
}
