package dev.remora.internal.verbs.raw;

import static dev.remora.internal.verbs.raw.Members.pointer;
import static dev.remora.internal.verbs.raw.Members.struct;
import static dev.remora.internal.verbs.raw.Members.u32;

/** What a shared receive queue is created with. */
public final class IbvSrqInitAttr {
  public static final Struct TYPE =
      Struct.of(
          "struct ibv_srq_init_attr",
          pointer("srq_context"),
          struct("attr", u32("max_wr"), u32("max_sge"), u32("srq_limit")));

  public static final Field.U32 MAX_WR = TYPE.u32("attr.max_wr");
  public static final Field.U32 MAX_SGE = TYPE.u32("attr.max_sge");

  private IbvSrqInitAttr() {}
}
