package dev.remora.internal.transport.os;

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/** One or more of {@code struct epoll_event}, which is packed on x86-64 alone. */
public record EpollEvent(MemorySegment memory) {
  public static final int IN = 1;
  public static final int ONESHOT = 1 << 30;

  public static final StructLayout LAYOUT =
      "amd64".equals(System.getProperty("os.arch"))
          ? MemoryLayout.structLayout(
              JAVA_INT.withName("events"), ValueLayout.JAVA_LONG_UNALIGNED.withName("data"))
          : MemoryLayout.structLayout(
              JAVA_INT.withName("events"),
              MemoryLayout.paddingLayout(4),
              JAVA_LONG.withName("data"));

  private static final VarHandle EVENTS = LAYOUT.varHandle(groupElement("events"));
  private static final VarHandle DATA = LAYOUT.arrayElementVarHandle(groupElement("data"));

  /** What to watch for, and the number to report it with. */
  public static EpollEvent of(Arena arena, int events, long data) {
    EpollEvent event = allocate(arena, 1);
    EVENTS.set(event.memory, 0L, events);
    DATA.set(event.memory, 0L, 0L, data);
    return event;
  }

  /** Room for {@link Epoll#await} to report that many events. */
  public static EpollEvent allocate(Arena arena, int count) {
    return new EpollEvent(arena.allocate(LAYOUT, count));
  }

  public long data(int index) {
    return (long) DATA.get(memory, 0L, (long) index);
  }

  int count() {
    return (int) (memory.byteSize() / LAYOUT.byteSize());
  }
}
