package dev.remora.internal.verbs.raw;

import static dev.remora.internal.verbs.raw.Members.pointer;
import static dev.remora.internal.verbs.raw.Members.u32;
import static dev.remora.internal.verbs.raw.Members.u64;

/** A request for a receive queue. */
public final class IbvRecvWr {
  public static final Struct TYPE =
      Struct.of(
          "struct ibv_recv_wr", u64("wr_id"), pointer("next"), pointer("sg_list"), u32("num_sge"));

  public static final Field.U64 WR_ID = TYPE.u64("wr_id");
  public static final Field.U64 SG_LIST = TYPE.u64("sg_list");
  public static final Field.U32 NUM_SGE = TYPE.u32("num_sge");

  private IbvRecvWr() {}
}
