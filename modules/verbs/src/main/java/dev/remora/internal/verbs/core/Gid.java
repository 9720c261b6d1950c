package dev.remora.internal.verbs.core;

import static dev.remora.internal.verbs.raw.Constants.IBV_GID_TYPE_IB;
import static dev.remora.internal.verbs.raw.Constants.IBV_GID_TYPE_ROCE_V1;
import static dev.remora.internal.verbs.raw.Constants.IBV_GID_TYPE_ROCE_V2;

import dev.remora.internal.verbs.raw.IbvGidEntry;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;

/** The 128-bit address of a port, and the protocol that it is for. On RoCE it is an IP address. */
public record Gid(Kind kind, long high, long low) {
  /** The best first: RoCE v2, then the widest scope, then IPv4, which more fabrics route. */
  public static final Comparator<Gid> PREFERENCE =
      Comparator.comparing((Gid gid) -> gid.kind != Kind.ROCE_V2)
          .thenComparingInt(gid -> gid.scope().rank)
          .thenComparing(gid -> !gid.isIpv4());

  /** Ports talk only to their own kind. */
  public enum Kind {
    INFINIBAND(IBV_GID_TYPE_IB, "InfiniBand"),
    ROCE_V1(IBV_GID_TYPE_ROCE_V1, "RoCE v1"),
    ROCE_V2(IBV_GID_TYPE_ROCE_V2, "RoCE v2");

    public final int code;
    final String label;

    Kind(int code, String label) {
      this.code = code;
      this.label = label;
    }

    public String word() {
      return wordFor(this);
    }

    public static Optional<Kind> of(int code) {
      return Arrays.stream(values()).filter(kind -> kind.code == code).findFirst();
    }
  }

  /** How far an address reaches. */
  public enum Scope {
    GLOBAL(0),
    SITE_LOCAL(1),
    LINK_LOCAL(2),
    LOOPBACK(3);

    final int rank;

    Scope(int rank) {
      this.rank = rank;
    }

    public String word() {
      return wordFor(this);
    }
  }

  /** A constant as settings and the inventory spell it. */
  private static String wordFor(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  static Gid of(MemorySegment entry) {
    ByteBuffer bytes = IbvGidEntry.GID.of(entry).asByteBuffer();
    Kind kind = Kind.of(IbvGidEntry.GID_TYPE.get(entry)).orElse(Kind.INFINIBAND);
    return new Gid(kind, bytes.getLong(), bytes.getLong());
  }

  public byte[] toBytes() {
    return ByteBuffer.allocate(2 * Long.BYTES).putLong(high).putLong(low).array();
  }

  boolean isZero() {
    return high == 0 && low == 0;
  }

  public boolean isIpv4() {
    return high == 0 && (low >>> Integer.SIZE) == 0xffff;
  }

  @Override
  public String toString() {
    return asIp().getHostAddress() + " (" + kind.label + ")";
  }

  public Scope scope() {
    InetAddress ip = asIp();
    if (ip.isLoopbackAddress()) {
      return Scope.LOOPBACK;
    }
    if (ip.isLinkLocalAddress()) {
      return Scope.LINK_LOCAL;
    }
    // Private IPv4 ranges are what clusters route, though Java calls them site-local.
    return ip.isSiteLocalAddress() && !isIpv4() ? Scope.SITE_LOCAL : Scope.GLOBAL;
  }

  /** A RoCE port has such a GID whether or not it has been given an address. */
  public boolean isProvisional() {
    return kind != Kind.INFINIBAND && scope() == Scope.LINK_LOCAL;
  }

  public boolean isOfThisNamespace() {
    try {
      return NetworkInterface.getByInetAddress(asIp()) != null;
    } catch (SocketException unknown) {
      return false;
    }
  }

  public InetAddress asIp() {
    try {
      return InetAddress.getByAddress(toBytes());
    } catch (UnknownHostException e) {
      throw new AssertionError("16 bytes are always an address", e);
    }
  }
}
