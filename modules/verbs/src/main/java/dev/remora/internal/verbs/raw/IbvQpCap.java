package dev.remora.internal.verbs.raw;

import static dev.remora.internal.verbs.raw.Members.u32;

/** The sizes of a queue pair's queues and requests. */
public final class IbvQpCap {
  public static final Struct TYPE =
      Struct.of(
          "struct ibv_qp_cap",
          u32("max_send_wr"),
          u32("max_recv_wr"),
          u32("max_send_sge"),
          u32("max_recv_sge"),
          u32("max_inline_data"));

  public static final Field.U32 MAX_SEND_WR = TYPE.u32("max_send_wr");
  public static final Field.U32 MAX_RECV_WR = TYPE.u32("max_recv_wr");
  public static final Field.U32 MAX_SEND_SGE = TYPE.u32("max_send_sge");
  public static final Field.U32 MAX_RECV_SGE = TYPE.u32("max_recv_sge");
  public static final Field.U32 MAX_INLINE_DATA = TYPE.u32("max_inline_data");

  private IbvQpCap() {}
}
