package dev.remora.internal.verbs.raw;

import static dev.remora.internal.verbs.raw.Members.u32;
import static dev.remora.internal.verbs.raw.Members.u64;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** What epoll watches for, and reports. On x86-64 alone the struct is packed. */
public final class EpollEvent {
  private static final int DATA_ALIGNMENT =
      System.getProperty("os.arch", "").equals("amd64") ? 4 : 8;

  public static final Struct TYPE =
      Struct.of("struct epoll_event", u32("events"), u64("data").withByteAlignment(DATA_ALIGNMENT));

  public static final Field.U32 EVENTS = TYPE.u32("events");

  private static final long DATA = TYPE.bytes("data").offset();

  private EpollEvent() {}

  public static long data(MemorySegment event) {
    return event.get(ValueLayout.JAVA_LONG_UNALIGNED, DATA);
  }

  public static void setData(MemorySegment event, long data) {
    event.set(ValueLayout.JAVA_LONG_UNALIGNED, DATA, data);
  }
}
