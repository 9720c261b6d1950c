package dev.remora.internal.verbs.raw;

import static dev.remora.internal.verbs.raw.Members.u32;

/** One slot of a port's GID table. */
public final class IbvGidEntry {
  public static final Struct TYPE =
      Struct.of(
          "struct ibv_gid_entry",
          IbvGid.TYPE.member("gid"),
          u32("gid_index"),
          u32("port_num"),
          u32("gid_type"),
          u32("ndev_ifindex"));

  public static final Field.Bytes GID = TYPE.bytes("gid");
  public static final Field.U32 GID_TYPE = TYPE.u32("gid_type");

  private IbvGidEntry() {}
}
