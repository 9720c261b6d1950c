package dev.remora.internal.verbs.raw;

import static dev.remora.internal.verbs.raw.Members.u16;
import static dev.remora.internal.verbs.raw.Members.u8;

/** The way to a peer's port. */
public final class IbvAhAttr {
  public static final Struct TYPE =
      Struct.of(
          "struct ibv_ah_attr",
          IbvGlobalRoute.TYPE.member("grh"),
          u16("dlid"),
          u8("sl"),
          u8("src_path_bits"),
          u8("static_rate"),
          u8("is_global"),
          u8("port_num"));

  public static final Field.Bytes GRH = TYPE.bytes("grh");
  public static final Field.U16 DLID = TYPE.u16("dlid");
  public static final Field.U8 SL = TYPE.u8("sl");
  public static final Field.U8 IS_GLOBAL = TYPE.u8("is_global");
  public static final Field.U8 PORT_NUM = TYPE.u8("port_num");

  private IbvAhAttr() {}
}
