package dev.remora.internal.verbs.raw;

import static dev.remora.internal.verbs.raw.Members.pointer;
import static dev.remora.internal.verbs.raw.Members.u32;
import static dev.remora.internal.verbs.raw.Members.u64;

/** A memory region. */
public final class IbvMr {
  public static final Struct TYPE =
      Struct.of(
          "struct ibv_mr",
          pointer("context"),
          pointer("pd"),
          pointer("addr"),
          u64("length"),
          u32("handle"),
          u32("lkey"),
          u32("rkey"));

  public static final Field.U32 LKEY = TYPE.u32("lkey");
  public static final Field.U32 RKEY = TYPE.u32("rkey");

  private IbvMr() {}
}
