package dev.remora.it.fault;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.remora.internal.manager.Interceptors;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Chunk;
import dev.remora.internal.transport.spi.ChunkStatus;
import dev.remora.internal.transport.spi.Completions;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.PendingLink;
import dev.remora.internal.transport.spi.Verb;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * A defect in the nodes' links, to show that the fault test's comparison of memory finds it. It
 * hits only reads that have succeeded: a lie about a dead handle or a notifying put would break
 * another rule first.
 */
enum PlantedBug {
  NONE,
  /** Now and then, work is reported as done and one of its bytes is wrong. */
  LOSES_BYTES,
  /** Now and then, work that moved its bytes is reported as refused. */
  DENIES_BYTES;

  private static final int ONE_IN = 20;

  private interface Interceptor {
    Object on(String method, Object[] arguments, Callable<Object> call) throws Exception;
  }

  Interceptors interceptors() {
    return this == NONE
        ? new Interceptors()
        : new Interceptors() {
          @Override
          public Availability device(String transport, Supplier<Availability> real) {
            Availability found = real.get();
            return found instanceof Availability.Available(Device device)
                ? new Availability.Available(
                    wrap(
                        Device.class,
                        device,
                        (method, _, call) ->
                            method.equals("dial") ? infect(call.call()) : call.call()))
                : found;
          }
        };
  }

  /** Follows a device's results to its links. */
  private Object infect(Object result) {
    return switch (result) {
      case PendingLink it -> wrap(PendingLink.class, it, (_, _, call) -> infect(call.call()));
      case CompletionStage<?> it -> it.thenApply(this::infect);
      case Link it -> wrap(Link.class, it, lying());
      case null, default -> result;
    };
  }

  private Interceptor lying() {
    AtomicInteger reads = new AtomicInteger();
    return (method, arguments, call) -> {
      if (method.equals("progress")) {
        Completions real = (Completions) arguments[0];
        arguments[0] =
            (Completions)
                (work, status, touched) -> {
                  if (work.verb() == Verb.READ
                      && status == ChunkStatus.DONE
                      && work.length(0) > 0
                      && reads.incrementAndGet() % ONE_IN == 0) {
                    lie(work, real);
                  } else {
                    real.onChunk(work, status, touched);
                  }
                };
      }
      return call.call();
    };
  }

  private void lie(Chunk work, Completions real) {
    if (this == LOSES_BYTES) {
      MemorySegment first = work.local().memory().asSlice(work.localOffset(), 1);
      first.fill((byte) ~first.get(JAVA_BYTE, 0));
      real.onChunk(work, ChunkStatus.DONE, true);
    } else {
      real.onChunk(work, ChunkStatus.STALE, false);
    }
  }

  private static <T> T wrap(Class<T> type, T real, Interceptor interceptor) {
    InvocationHandler handler =
        (_, method, arguments) -> {
          try {
            return interceptor.on(
                method.getName(), arguments, () -> method.invoke(real, arguments));
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
