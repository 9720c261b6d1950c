package dev.remora.internal.wire;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import java.util.List;
import java.util.OptionalInt;

/**
 * The versions and optional features of the protocol between nodes. Stored values have their own
 * version.
 */
public final class Protocol {
  public static final int OLDEST = 3;
  public static final int NEWEST = 3;

  /** The node accepts further paths that each carry a share of a large copy. */
  public static final String STRIPES = "stripes";

  public static final List<String> FEATURES = List.of(STRIPES);

  private Protocol() {}

  /** The newest version that both this node and one with that range speak. */
  public static OptionalInt agree(int oldest, int newest) {
    int version = Math.min(newest, NEWEST);
    return version >= Math.max(oldest, OLDEST) ? OptionalInt.of(version) : OptionalInt.empty();
  }

  /** The offered features that this node has too. */
  public static List<String> common(List<String> offered) {
    return FEATURES.stream().filter(offered::contains).toList();
  }

  public static TransportException mismatch(Object peer, int oldest, int newest) {
    return new TransportException(
        Fault.UNSUPPORTED,
        "%s speaks versions %d to %d of Remora's protocol, and this node %d to %d; run the same Remora on both"
            .formatted(peer, oldest, newest, OLDEST, NEWEST));
  }
}
