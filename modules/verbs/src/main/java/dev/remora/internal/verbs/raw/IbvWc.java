package dev.remora.internal.verbs.raw;

import static dev.remora.internal.verbs.raw.Members.u16;
import static dev.remora.internal.verbs.raw.Members.u32;
import static dev.remora.internal.verbs.raw.Members.u64;
import static dev.remora.internal.verbs.raw.Members.u8;

/** A work completion. After an error, only its id, status, queue pair and vendor code hold. */
public final class IbvWc {
  public static final Struct TYPE =
      Struct.of(
          "struct ibv_wc",
          u64("wr_id"),
          u32("status"),
          u32("opcode"),
          u32("vendor_err"),
          u32("byte_len"),
          u32("imm_data"),
          u32("qp_num"),
          u32("src_qp"),
          u32("wc_flags"),
          u16("pkey_index"),
          u16("slid"),
          u8("sl"),
          u8("dlid_path_bits"));

  public static final Field.U64 WR_ID = TYPE.u64("wr_id");
  public static final Field.U32 STATUS = TYPE.u32("status");
  public static final Field.U32 VENDOR_ERR = TYPE.u32("vendor_err");
  public static final Field.U32 BYTE_LEN = TYPE.u32("byte_len");
  public static final Field.Be32 IMM_DATA = TYPE.be32("imm_data");
  public static final Field.U32 WC_FLAGS = TYPE.u32("wc_flags");

  private IbvWc() {}
}
