package io.l1l2.spring;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.Collection;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationInvocationContext;
import org.springframework.cache.interceptor.CacheOperationInvoker;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.util.function.SingletonSupplier;

/** Spring's interceptor with a {@link CallCache} for each call, and an observation around loads. */
final class FencingInterceptor extends CacheInterceptor {
  private static final long serialVersionUID = 1;

  /** The cache whose miss this thread is about to answer by calling the method. */
  private static final ThreadLocal<String> MISSED = new ThreadLocal<>();

  private final transient Supplier<ObservationRegistry> observations;

  FencingInterceptor(CacheInterceptor original, BeanFactory beans) {
    configure(
        original::getErrorHandler, original::getKeyGenerator, original::getCacheResolver, null);
    setCacheOperationSource(original.getCacheOperationSource());
    setBeanFactory(beans);
    observations =
        SingletonSupplier.of(
            () ->
                beans
                    .getBeanProvider(ObservationRegistry.class)
                    .getIfAvailable(() -> ObservationRegistry.NOOP));
  }

  static void aboutToLoad(String cache) {
    MISSED.set(cache);
  }

  @Override
  protected Collection<? extends Cache> getCaches(
      CacheOperationInvocationContext<CacheOperation> call, CacheResolver resolver) {
    return CallCache.of(super.getCaches(call, resolver), call);
  }

  /** The engine observes the loads that it runs itself under the same name. */
  @Override
  protected @Nullable Object invokeOperation(CacheOperationInvoker invoker) {
    String cache = MISSED.get();
    if (cache == null) {
      return invoker.invoke();
    }
    MISSED.remove();
    Observation load =
        Observation.createNotStarted("l1l2.source.call", observations.get())
            .lowCardinalityKeyValue("cache", cache)
            .start();
    try (Observation.Scope unused = load.openScope()) {
      return invoker.invoke();
    } catch (CacheOperationInvoker.ThrowableWrapper e) {
      load.error(e.getOriginal());
      throw e;
    } finally {
      load.stop();
    }
  }
}
