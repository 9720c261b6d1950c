package dev.remora.internal.verbs.raw;

import static dev.remora.internal.verbs.raw.Members.pointer;
import static dev.remora.internal.verbs.raw.Members.struct;
import static dev.remora.internal.verbs.raw.Members.u32;
import static dev.remora.internal.verbs.raw.Members.u64;
import static dev.remora.internal.verbs.raw.Members.union;

/** A request for the send queue. Of each union, the largest member and those in use. */
public final class IbvSendWr {
  public static final Struct TYPE =
      Struct.of(
          "struct ibv_send_wr",
          u64("wr_id"),
          pointer("next"),
          pointer("sg_list"),
          u32("num_sge"),
          u32("opcode"),
          u32("send_flags"),
          u32("imm_data"),
          union(
              "wr",
              struct("rdma", u64("remote_addr"), u32("rkey")),
              struct("atomic", u64("remote_addr"), u64("compare_add"), u64("swap"), u32("rkey"))),
          union("qp_type", struct("xrc", u32("remote_srqn"))),
          struct(
              "bind_mw",
              pointer("mw"),
              u32("rkey"),
              struct(
                  "bind_info", pointer("mr"), u64("addr"), u64("length"), u32("mw_access_flags"))));

  public static final Field.U64 WR_ID = TYPE.u64("wr_id");
  public static final Field.U64 NEXT = TYPE.u64("next");
  public static final Field.U64 SG_LIST = TYPE.u64("sg_list");
  public static final Field.U32 NUM_SGE = TYPE.u32("num_sge");
  public static final Field.U32 OPCODE = TYPE.u32("opcode");
  public static final Field.U32 SEND_FLAGS = TYPE.u32("send_flags");
  public static final Field.U64 REMOTE_ADDR = TYPE.u64("wr.rdma.remote_addr");
  public static final Field.U32 RKEY = TYPE.u32("wr.rdma.rkey");
  public static final Field.Be32 IMM_DATA = TYPE.be32("imm_data");
  public static final Field.U64 ATOMIC_REMOTE_ADDR = TYPE.u64("wr.atomic.remote_addr");
  public static final Field.U64 COMPARE_ADD = TYPE.u64("wr.atomic.compare_add");
  public static final Field.U64 SWAP = TYPE.u64("wr.atomic.swap");
  public static final Field.U32 ATOMIC_RKEY = TYPE.u32("wr.atomic.rkey");

  private IbvSendWr() {}
}
