package dev.remora.internal.verbs.raw;

import static dev.remora.internal.verbs.raw.Members.u32;
import static dev.remora.internal.verbs.raw.Members.u8;

/** The routing header of a path. */
public final class IbvGlobalRoute {
  public static final Struct TYPE =
      Struct.of(
          "struct ibv_global_route",
          IbvGid.TYPE.member("dgid"),
          u32("flow_label"),
          u8("sgid_index"),
          u8("hop_limit"),
          u8("traffic_class"));

  public static final Field.Bytes DGID = TYPE.bytes("dgid");
  public static final Field.U8 SGID_INDEX = TYPE.u8("sgid_index");
  public static final Field.U8 HOP_LIMIT = TYPE.u8("hop_limit");
  public static final Field.U8 TRAFFIC_CLASS = TYPE.u8("traffic_class");

  private IbvGlobalRoute() {}
}
