package dev.remora.internal.verbs.raw;

import static dev.remora.internal.verbs.raw.Members.pointer;
import static dev.remora.internal.verbs.raw.Members.u32;

/** A completion channel. */
public final class IbvCompChannel {
  public static final Struct TYPE =
      Struct.of("struct ibv_comp_channel", pointer("context"), u32("fd"), u32("refcnt"));

  public static final Field.U32 FD = TYPE.u32("fd");

  private IbvCompChannel() {}
}
