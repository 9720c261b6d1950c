package dev.remora.internal.verbs.raw;

import static dev.remora.internal.verbs.raw.Members.pointer;
import static dev.remora.internal.verbs.raw.Members.u32;
import static dev.remora.internal.verbs.raw.Members.union;

/** Something that has happened to a device. Its type says which member of the union is valid. */
public final class IbvAsyncEvent {
  public static final Struct TYPE =
      Struct.of(
          "struct ibv_async_event",
          union("element", pointer("cq"), pointer("qp"), pointer("srq"), u32("port_num")),
          u32("event_type"));

  public static final Field.U32 PORT_NUM = TYPE.u32("element.port_num");
  public static final Field.U32 EVENT_TYPE = TYPE.u32("event_type");

  private IbvAsyncEvent() {}
}
