package dev.remora.internal.transport.memory;

/**
 * Names a grant to other nodes, on every transport. A reference from a handle is untrusted until
 * its owner has checked it.
 *
 * @param slot its place in the owner's table, which is reused
 * @param key random and never zero; tells this grant from others that had the slot
 * @param base the address of its first byte, which is never used twice with the same rkey
 * @param rkey the NIC's remote key, or zero on a node without one
 * @param nicAtomics whether its atomics run on the owner's NIC, and not on CPUs
 */
public record GrantRef(
    int slot,
    long key,
    long base,
    int rkey,
    long size,
    boolean readOnly,
    boolean nicAtomics,
    Home home) {
  /** For a transfer that has no remote grant. */
  public static final GrantRef NONE = new GrantRef(0, 0, 0, 0, 0, true);

  public GrantRef(int slot, long key, long base, int rkey, long size, boolean readOnly) {
    this(slot, key, base, rkey, size, readOnly, false);
  }

  public GrantRef(
      int slot, long key, long base, int rkey, long size, boolean readOnly, boolean nicAtomics) {
    this(slot, key, base, rkey, size, readOnly, nicAtomics, Home.HOST);
  }

  /** Whether this reference has a key for that NIC of the owner. */
  public boolean isOn(int nic) {
    return nic == 0 || nic == home.nic() || home.otherRkeys().containsKey(nic);
  }

  /**
   * This reference, with the rkey of a NIC that it {@link #isOn}. Only the main NIC runs atomics.
   */
  public GrantRef on(int nic) {
    return nic == 0
        ? this
        : new GrantRef(
            slot,
            key,
            base,
            home.otherRkeys().getOrDefault(nic, home.nicRkey()),
            size,
            readOnly,
            false,
            home);
  }

  /** Whether the range lies inside the grant, with the right to write if that is asked for. */
  public boolean allows(long offset, long length, boolean write) {
    return offset >= 0
        && length >= 0
        && length <= size
        && offset <= size - length
        && !(write && readOnly);
  }
}
