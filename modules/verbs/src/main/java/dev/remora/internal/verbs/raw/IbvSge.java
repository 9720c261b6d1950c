package dev.remora.internal.verbs.raw;

import static dev.remora.internal.verbs.raw.Members.u32;
import static dev.remora.internal.verbs.raw.Members.u64;

/** One range of local memory in a request. */
public final class IbvSge {
  public static final Struct TYPE =
      Struct.of("struct ibv_sge", u64("addr"), u32("length"), u32("lkey"));

  public static final Field.U64 ADDR = TYPE.u64("addr");
  public static final Field.U32 LENGTH = TYPE.u32("length");
  public static final Field.U32 LKEY = TYPE.u32("lkey");

  private IbvSge() {}
}
