package dev.remora.internal.shm;

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/** A {@code struct epoll_event}, which is packed on x86-64 alone. */
record EpollEvent(MemorySegment memory) {
  static final int IN = 1;
  static final int ONESHOT = 1 << 30;

  private static final StructLayout LAYOUT =
      "amd64".equals(System.getProperty("os.arch"))
          ? MemoryLayout.structLayout(
              JAVA_INT.withName("events"), ValueLayout.JAVA_LONG_UNALIGNED.withName("data"))
          : MemoryLayout.structLayout(
              JAVA_INT.withName("events"),
              MemoryLayout.paddingLayout(4),
              JAVA_LONG.withName("data"));

  private static final VarHandle EVENTS = LAYOUT.varHandle(groupElement("events"));
  private static final VarHandle DATA = LAYOUT.varHandle(groupElement("data"));

  static EpollEvent allocate(Arena arena) {
    return new EpollEvent(arena.allocate(LAYOUT));
  }

  void set(int events, long data) {
    EVENTS.set(memory, 0L, events);
    DATA.set(memory, 0L, data);
  }

  long data() {
    return (long) DATA.get(memory, 0L);
  }
}
