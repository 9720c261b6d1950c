package dev.remora.internal.verbs.raw;

import static dev.remora.internal.verbs.raw.Members.pointer;
import static dev.remora.internal.verbs.raw.Members.u32;

/** An open device. */
public final class IbvContext {
  public static final Struct TYPE =
      Struct.startOf(
          "struct ibv_context",
          pointer("device"),
          IbvContextOps.TYPE.member("ops"),
          u32("cmd_fd"),
          u32("async_fd"));

  public static final Field.Bytes OPS = TYPE.bytes("ops");
  public static final Field.U32 ASYNC_FD = TYPE.u32("async_fd");

  private IbvContext() {}
}
