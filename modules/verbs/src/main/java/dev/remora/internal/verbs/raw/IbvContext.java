package dev.remora.internal.verbs.raw;

import static dev.remora.internal.verbs.raw.Members.pointer;

/** An open device. */
public final class IbvContext {
  public static final Struct TYPE =
      Struct.startOf("struct ibv_context", pointer("device"), IbvContextOps.TYPE.member("ops"));

  public static final Field.Bytes OPS = TYPE.bytes("ops");

  private IbvContext() {}
}
