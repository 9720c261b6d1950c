package dev.remora.internal.verbs.raw;

import static dev.remora.internal.verbs.raw.Members.pointer;
import static dev.remora.internal.verbs.raw.Members.u32;

/** What a queue pair is created with. */
public final class IbvQpInitAttr {
  public static final Struct TYPE =
      Struct.of(
          "struct ibv_qp_init_attr",
          pointer("qp_context"),
          pointer("send_cq"),
          pointer("recv_cq"),
          pointer("srq"),
          IbvQpCap.TYPE.member("cap"),
          u32("qp_type"),
          u32("sq_sig_all"));

  public static final Field.U64 SEND_CQ = TYPE.u64("send_cq");
  public static final Field.U64 RECV_CQ = TYPE.u64("recv_cq");
  public static final Field.Bytes CAP = TYPE.bytes("cap");
  public static final Field.U32 QP_TYPE = TYPE.u32("qp_type");

  private IbvQpInitAttr() {}
}
