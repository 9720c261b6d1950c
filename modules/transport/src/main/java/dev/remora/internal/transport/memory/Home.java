package dev.remora.internal.transport.memory;

/**
 * Where a grant's memory is.
 *
 * @param nic the number of a NIC that serves the grant beside the owner's main one, or zero
 * @param nicRkey that NIC's remote key
 */
public record Home(Kind kind, int nic, int nicRkey) {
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

  public boolean isGpu() {
    return kind != Kind.HOST;
  }
}
