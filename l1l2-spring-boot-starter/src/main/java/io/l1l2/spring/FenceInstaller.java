package io.l1l2.spring;

import java.util.Collection;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheAspectSupport;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationInvocationContext;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.core.PriorityOrdered;

/**
 * Makes Spring's cache aspect use a {@link CallCache} for each call. Spring's own interceptor is
 * replaced by a subclass, which covers every manager and resolver. Any other aspect, such as
 * AspectJ's, has its default resolver wrapped.
 */
final class FenceInstaller
    implements BeanPostProcessor, PriorityOrdered, SmartInitializingSingleton {
  private final ListableBeanFactory beans;

  FenceInstaller(ListableBeanFactory beans) {
    this.beans = beans;
  }

  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE;
  }

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    if (bean.getClass() != CacheInterceptor.class) {
      return bean;
    }
    var original = (CacheInterceptor) bean;
    var fencing = new FencingInterceptor();
    fencing.configure(
        original::getErrorHandler, original::getKeyGenerator, original::getCacheResolver, null);
    fencing.setCacheOperationSource(original.getCacheOperationSource());
    fencing.setBeanFactory(beans);
    return fencing;
  }

  @Override
  public void afterSingletonsInstantiated() {
    for (CacheAspectSupport aspect : beans.getBeansOfType(CacheAspectSupport.class).values()) {
      CacheResolver resolver =
          aspect instanceof FencingInterceptor ? null : aspect.getCacheResolver();
      if (resolver != null) {
        aspect.setCacheResolver(call -> CallCache.of(resolver.resolveCaches(call), call));
      }
    }
  }

  private static final class FencingInterceptor extends CacheInterceptor {
    private static final long serialVersionUID = 1;

    @Override
    protected Collection<? extends Cache> getCaches(
        CacheOperationInvocationContext<CacheOperation> call, CacheResolver resolver) {
      return CallCache.of(super.getCaches(call, resolver), call);
    }
  }
}
