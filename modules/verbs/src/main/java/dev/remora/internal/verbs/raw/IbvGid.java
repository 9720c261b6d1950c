package dev.remora.internal.verbs.raw;

import static dev.remora.internal.verbs.raw.Members.struct;
import static dev.remora.internal.verbs.raw.Members.u64;

/** A GID, in network byte order. The view as two halves gives the union its alignment. */
public final class IbvGid {
  public static final Struct TYPE =
      Struct.of("union ibv_gid", struct("global", u64("subnet_prefix"), u64("interface_id")));

  private IbvGid() {}
}
