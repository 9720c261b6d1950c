package dev.remora.internal.verbs.raw;

import static dev.remora.internal.verbs.raw.Members.pointer;
import static dev.remora.internal.verbs.raw.Members.u32;

/** A queue pair. */
public final class IbvQp {
  public static final Struct TYPE =
      Struct.startOf(
          "struct ibv_qp",
          pointer("context"),
          pointer("qp_context"),
          pointer("pd"),
          pointer("send_cq"),
          pointer("recv_cq"),
          pointer("srq"),
          u32("handle"),
          u32("qp_num"));

  public static final Field.U32 QP_NUM = TYPE.u32("qp_num");

  private IbvQp() {}
}
