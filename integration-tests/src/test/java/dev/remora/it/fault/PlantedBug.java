package dev.remora.it.fault;

import dev.remora.internal.node.Seams;
import dev.remora.internal.transport.Availability;
import dev.remora.internal.transport.Completions;
import dev.remora.internal.transport.Device;
import dev.remora.internal.transport.Link;
import dev.remora.internal.transport.PendingLink;
import dev.remora.internal.transport.Work;
import dev.remora.internal.transport.WorkStatus;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** A defect in the nodes' links, to show that the fault test finds it. */
enum PlantedBug {
  NONE,
  /** Now and then, work is reported as done and no byte has moved. */
  SKIPS_BYTES,
  /** Now and then, work that moved its bytes is reported as refused. */
  DENIES_BYTES;

  private static final int ONE_IN = 20;

  private interface Interceptor {
    Object on(String method, Object[] arguments, Callable<Object> call) throws Exception;
  }

  Seams seams() {
    return this == NONE
        ? new Seams()
        : new Seams() {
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
      case Link it -> wrap(Link.class, it, this == SKIPS_BYTES ? skipping() : denying());
      case null, default -> result;
    };
  }

  private static Interceptor skipping() {
    AtomicInteger posts = new AtomicInteger();
    Deque<Work> skipped = new ArrayDeque<>();
    return (method, arguments, call) -> {
      if (method.equals("post")
          && ((Work) arguments[0]).verb().isMove()
          && posts.incrementAndGet() % ONE_IN == 0) {
        skipped.add((Work) arguments[0]);
        return null;
      }
      while ((method.equals("progress") || method.equals("close")) && !skipped.isEmpty()) {
        ((Completions) arguments[0]).onWork(skipped.remove(), WorkStatus.DONE, true);
      }
      return call.call();
    };
  }

  private static Interceptor denying() {
    AtomicInteger reports = new AtomicInteger();
    return (method, arguments, call) -> {
      if (method.equals("progress")) {
        Completions real = (Completions) arguments[0];
        arguments[0] =
            (Completions)
                (work, status, touched) -> {
                  boolean lies = work.verb().isMove() && reports.incrementAndGet() % ONE_IN == 0;
                  real.onWork(work, lies ? WorkStatus.STALE : status, touched && !lies);
                };
      }
      return call.call();
    };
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
