package io.l1l2.it.api;

import io.l1l2.cache.AsyncTieredCache;
import io.l1l2.cache.TieredCache;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Lets one scenario, written against the blocking API, run through either API. */
enum Api {
  BLOCKING,
  ASYNC;

  /** For {@link #ASYNC}, a cache whose calls go to the asynchronous method of the same name. */
  @SuppressWarnings("unchecked")
  <K, V> TieredCache<K, V> of(TieredCache<K, V> cache) {
    if (this == BLOCKING) {
      return cache;
    }
    InvocationHandler handler =
        (proxy, method, args) -> {
          Optional<Method> twin = twinOf(method);
          try {
            return twin.isEmpty()
                ? method.invoke(cache, args)
                : ((Future<?>) twin.get().invoke(cache.async(), args)).get(2, TimeUnit.MINUTES);
          } catch (InvocationTargetException | ExecutionException e) {
            throw e.getCause();
          }
        };
    return (TieredCache<K, V>)
        Proxy.newProxyInstance(
            Api.class.getClassLoader(), new Class<?>[] {TieredCache.class}, handler);
  }

  private static Optional<Method> twinOf(Method blocking) {
    return Stream.of(AsyncTieredCache.class.getMethods())
        .filter(method -> method.getName().equals(blocking.getName()))
        .filter(method -> Arrays.equals(method.getParameterTypes(), blocking.getParameterTypes()))
        .findAny();
  }
}
