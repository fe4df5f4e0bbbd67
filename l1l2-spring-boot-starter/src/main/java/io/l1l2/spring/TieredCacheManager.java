package io.l1l2.spring;

import io.l1l2.cache.TieredCaches;
import io.l1l2.serialization.Codec;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.context.ApplicationContext;

/**
 * l1l2's {@link CacheManager}. The starter declares it unless the application has a manager of its
 * own, which can then declare this one as a bean beside it.
 *
 * <p>It creates caches on demand, and at start-up those that annotations or settings name.
 *
 * <p>{@code get(key, loader)} and {@code putIfAbsent} load once among all nodes, as {@code sync =
 * true} does. {@code evictIfPresent} and {@code invalidate} always return false. The manager and
 * the node are closed after all other beans.
 *
 * <h2>Asynchronous methods</h2>
 *
 * <p>Outside a blocking transaction, they never wait for Redis on the caller's thread. Their puts
 * and evictions run in the background, and this node's next read of the key waits for them. With
 * {@code sync = true}, each load holds a thread until it completes. Calls without it are not
 * observed.
 *
 * <p>For a {@code Mono} or {@code Flux}, the key is worked out at the call and the cache is read at
 * the subscription. If a subscriber takes only part of a {@code Flux}, the rest is still collected
 * and cached. This node's asynchronous reads of the key wait for that, for up to {@code
 * wait-limit}.
 *
 * <h2>Last known good</h2>
 *
 * <p>The last value also answers for an {@code Optional}, a future, a {@code Mono}, and a {@code
 * Flux} that fails before its first element. A result that {@code unless} keeps out of the cache
 * does not replace it. A failure still reaches the caller if the method also puts, evicts or names
 * another library's cache, since Spring would go on as after a success. It also does in a
 * transaction that has itself evicted the key.
 *
 * <h2>Transactions</h2>
 *
 * <p>A transaction sees its own evictions and puts, and for {@code local-ttl} the results of its
 * misses. It holds at most 10,000 values per cache, and caching them can add a round trip after the
 * commit. {@code beforeInvocation} invalidates at once as well as at the end. {@code REQUIRES_NEW}
 * is a transaction of its own, and a rollback to a savepoint drops the values held. Misses are not
 * cached in a transaction inside another manager's. The order of cache and transaction advice does
 * not matter. If Redis is down at the commit, the call succeeds and the invalidation is replayed.
 *
 * <p>A reactive call belongs to the transaction of its subscriber, and its method runs in that
 * transaction. A method with a plain or future result, or a direct call to a {@link Cache}, has no
 * subscriber and acts at once. Spring keeps one answer for each call, so an answer that was for one
 * transaction alone fails any other subscriber.
 *
 * <p>Spring does not tell which reactive transaction began when. So a miss is checked against the
 * oldest open transaction of the same name, and a rollback to a savepoint drops the values of all
 * open transactions. Either can cost a load.
 *
 * <h2>Values</h2>
 *
 * <p>A cache's declared types are the return types of the methods that name it, without {@code
 * Optional}, future or {@code Mono}, and a {@code Flux} is stored as a list. Applications whose
 * types for a cache differ each keep their own copy of a value, and still invalidate each other. A
 * put of a value that cannot be stored only invalidates the key.
 *
 * <p>The setting {@code types} also lets the fast path take those classes behind an interface or
 * {@code Object}. {@code codec} cannot be combined with it or with {@code allowed-packages}, and an
 * empty {@code codec} undoes the default one.
 *
 * <h2>Keys</h2>
 *
 * <p>A class that is no record is spelled by its name and its {@code toString}, and if it has
 * {@code equals}, by a digest that covers its fields. Evicting a key of the latter kind, which
 * includes Kotlin data classes, invalidates every key of that class with the same {@code toString},
 * or all of them if it has none.
 *
 * <p>Keys invalidate each other if {@code RedisCacheManager} gives them the same text under default
 * settings and the JVM's default locale. That holds for evictions, {@code CachePut} and the
 * endpoint, but not for a plain {@link Cache#put}. It costs each entry a tag, and so one more Redis
 * key, unless its key is a whole number, a {@code UUID}, a boolean or a string that is its own
 * text. An eviction still takes one round trip to each shard. A key that holds a set or map is also
 * evicted by a text with the same words in another order. One whose text shows an array's identity
 * has no such tag. Nodes that print a key differently, such as a {@code Date} in two time zones, do
 * not share its value in Redis.
 *
 * <p>Hits do not encode strings, numbers, or immutable records, data classes (up to two deep) and
 * {@code SimpleKey}s of those. A key that is mutable, or holds a set or map of several elements, is
 * written out on every call.
 */
public final class TieredCacheManager
    implements CacheManager, SmartInitializingSingleton, AutoCloseable {
  private static final int THREADS = 64;

  private final TieredCaches node;
  private final L1l2Properties properties;
  private final SpringCacheSettings spring;
  private final ListableBeanFactory beans;
  private final ValueCodecs codecs;
  private final Map<String, SharedCache> caches = new ConcurrentHashMap<>();

  /**
   * Runs asynchronous methods' writes, and what follows their reads, which may block. This kind of
   * pool adds a thread for each that waits for a future, so readers cannot starve the writes.
   */
  private final ForkJoinPool executor;

  /**
   * Makes a manager, which has to become a bean of the context.
   *
   * @param node where the caches are defined. It is not closed with the manager.
   * @param context the source of the settings, and of the annotated methods
   */
  public TieredCacheManager(TieredCaches node, ApplicationContext context) {
    this.node = node;
    properties = context.getBean(L1l2Properties.class);
    spring = SpringCacheSettings.of(context.getEnvironment());
    beans = (ListableBeanFactory) context.getAutowireCapableBeanFactory();
    codecs = new ValueCodecs(properties, beans);
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    executor =
        new ForkJoinPool(
            THREADS,
            pool -> {
              var thread = ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
              thread.setName("l1l2-spring-" + thread.getPoolIndex());
              thread.setContextClassLoader(loader);
              return thread;
            },
            null,
            true);
  }

  @Override
  public Cache getCache(String name) {
    return shared(name);
  }

  SharedCache shared(String name) {
    SharedCache cache = caches.get(name);
    return cache != null ? cache : create(name);
  }

  @Override
  public Collection<String> getCacheNames() {
    return Collections.unmodifiableSet(new TreeSet<>(caches.keySet()));
  }

  @Nullable SharedCache existing(String name) {
    return caches.get(name);
  }

  @Override
  public void afterSingletonsInstantiated() {
    boolean alone = beans.getBeanNamesForType(CacheManager.class, true, false).length <= 1;
    if (alone) {
      SettingsCheck.refuseRedisCacheBeans(beans);
      SettingsCheck.warnOfJCacheBeans(beans);
    }
    codecs.refuseUnknownCodecs();
    spring.cacheNames().forEach(this::getCache);
    // Annotations that name no manager mean the primary one.
    if (alone || equals(beans.getBeanProvider(CacheManager.class).getIfUnique())) {
      codecs.cacheNames().forEach(this::getCache);
    }
    SettingsCheck.refuseMisspeltNames(properties.caches().keySet(), node.caches().keySet());
  }

  /** Lets writes that are under way reach the node, which closes next. */
  @Override
  public void close() {
    executor.shutdown();
    try {
      executor.awaitTermination(2, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private SharedCache create(String name) {
    Codec<Object> values = codecs.of(name);
    return caches.computeIfAbsent(
        name,
        absent -> {
          var definition = node.define(name, Object.class, Object.class);
          spring.applyTo(definition);
          properties.configure(name, definition);
          var store =
              new Store(node, name, definition, values, spring.redis().cacheNullValues(), executor);
          return new SharedCache(store);
        });
  }
}
