package dev.remora.internal.transport.memory;

import java.util.Map;

/**
 * Where a grant's memory is.
 *
 * @param nic the number of the NIC that the grant is placed on, or zero
 * @param nicRkey that NIC's remote key
 * @param otherRkeys the remote keys of further NICs that serve the grant, by their numbers
 */
public record Home(Kind kind, int nic, int nicRkey, Map<Integer, Integer> otherRkeys) {
  public static final Home HOST = new Home(Kind.HOST, 0, 0);

  /** A handle has one byte for a NIC's number. */
  public static final int MOST_NICS = 256;

  /** The kinds of memory. */
  public enum Kind {
    HOST,
    /** GPU memory that the owner's NICs reach. */
    GPU_DIRECT,
    /** GPU memory that only the owner's driver reaches. */
    GPU
  }

  public Home(Kind kind, int nic, int nicRkey) {
    this(kind, nic, nicRkey, Map.of());
  }

  public boolean isGpu() {
    return kind != Kind.HOST;
  }
}
