package dev.remora.internal.model;

import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.Home;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * A handle's bytes, big-endian: version (1), flags (1), slot (4), key (8), base (8), rkey (4), the
 * grant's size (8), offset (8), size (8), another NIC's number (1) and rkey (4), the owner, with a
 * flag the count (1) and the numbers (1) and rkeys (4) of further NICs, any fields of later
 * versions, and a CRC-32C of all that (4). Without the checksum, a damaged offset would name other
 * bytes of the same grant.
 */
public final class HandleFormat {
  private static final int FIXED_BYTES = 55;
  private static final int MAX_BYTES = 4096;
  private static final int READ_ONLY = 1;
  private static final int NIC_ATOMICS = 2;
  private static final int GPU = 4;
  private static final int GPU_DIRECT = 8;
  private static final int MORE_NICS = 16;
  private static final int NIC_BYTES = 5;

  private HandleFormat() {}

  public static byte[] write(Handle handle) {
    byte[] owner = handle.owner().toBytes();
    GrantRef grant = handle.grant();
    Map<Integer, Integer> rkeys = grant.home().otherRkeys();

    ByteBuffer out =
        ByteBuffer.allocate(FIXED_BYTES + owner.length + nicBytes(handle) + Integer.BYTES);
    int flags =
        (grant.readOnly() ? READ_ONLY : 0)
            | (grant.nicAtomics() ? NIC_ATOMICS : 0)
            | (rkeys.isEmpty() ? 0 : MORE_NICS)
            | switch (grant.home().kind()) {
              case HOST -> 0;
              case GPU -> GPU;
              case GPU_DIRECT -> GPU | GPU_DIRECT;
            };
    out.put((byte) FormatVersion.CURRENT).put((byte) flags);
    out.putInt(grant.slot()).putLong(grant.key()).putLong(grant.base()).putInt(grant.rkey());
    out.putLong(grant.size()).putLong(handle.offset()).putLong(handle.size());
    out.put((byte) grant.home().nic()).putInt(grant.home().nicRkey()).put(owner);
    if (!rkeys.isEmpty()) {
      out.put((byte) rkeys.size());
      new TreeMap<>(rkeys).forEach((nic, rkey) -> out.put(nic.byteValue()).putInt(rkey));
    }
    return Checksummed.close(out);
  }

  /** The part of a handle's bytes that names further NICs. */
  public static int nicBytes(Handle handle) {
    int count = handle.grant().home().otherRkeys().size();
    return count == 0 ? 0 : 1 + count * NIC_BYTES;
  }

  public static Handle read(byte[] bytes) {
    try {
      return parse(bytes);
    } catch (BufferUnderflowException | IllegalArgumentException e) {
      throw Checksummed.refusal("RdmaBuffer", bytes, e);
    }
  }

  private static Handle parse(byte[] bytes) {
    if (bytes.length < FIXED_BYTES || bytes.length > MAX_BYTES) {
      throw new IllegalArgumentException("a handle has " + FIXED_BYTES + " to " + MAX_BYTES);
    }
    ByteBuffer in = Checksummed.open(bytes);
    FormatVersion.check("handle", Byte.toUnsignedInt(in.get()));
    int flags = in.get();
    int slot = in.getInt();
    long key = in.getLong();
    long base = in.getLong();
    int rkey = in.getInt();
    long grantSize = in.getLong();
    long offset = in.getLong();
    long size = in.getLong();
    Home.Kind kind =
        (flags & GPU) == 0
            ? Home.Kind.HOST
            : (flags & GPU_DIRECT) == 0 ? Home.Kind.GPU : Home.Kind.GPU_DIRECT;
    int nic = Byte.toUnsignedInt(in.get());
    int nicRkey = in.getInt();
    NodeId owner = NodeId.read(in);
    var home = new Home(kind, nic, nicRkey, (flags & MORE_NICS) == 0 ? Map.of() : readRkeys(in));
    var grant =
        new GrantRef(
            slot,
            key,
            base,
            rkey,
            grantSize,
            (flags & READ_ONLY) != 0,
            (flags & NIC_ATOMICS) != 0,
            home.equals(Home.HOST) ? Home.HOST : home);
    if (!grant.allows(offset, size, false)) {
      throw new IllegalArgumentException("its grant has no " + size + " bytes at offset " + offset);
    }
    return new Handle(owner, grant, offset, size);
  }

  private static Map<Integer, Integer> readRkeys(ByteBuffer in) {
    Map<Integer, Integer> rkeys = new HashMap<>();
    for (int left = Byte.toUnsignedInt(in.get()); left > 0; left--) {
      rkeys.put(Byte.toUnsignedInt(in.get()), in.getInt());
    }
    return Map.copyOf(rkeys);
  }
}
