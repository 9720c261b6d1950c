package dev.remora.it;

import dev.remora.internal.transport.memory.Allocator;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.concurrent.Callable;

/** Stands between an object and its callers. */
interface Spy {
  /** Is given each call by its method's name, to make it or not. It may change the arguments. */
  Object around(String method, Object[] arguments, Callable<Object> call) throws Exception;

  static <T> T on(Class<T> type, T target, Spy spy) {
    Class<?>[] interfaces =
        target instanceof Allocator
            ? new Class<?>[] {type, Allocator.class}
            : new Class<?>[] {type};
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            interfaces,
            (_, method, arguments) -> {
              try {
                return spy.around(
                    method.getName(), arguments, () -> method.invoke(target, arguments));
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }
}
