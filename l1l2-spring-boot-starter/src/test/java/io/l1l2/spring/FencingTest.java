package io.l1l2.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.l1l2.testkit.Command;
import io.l1l2.testkit.FaultProxy;
import io.l1l2.testkit.Gate;
import io.l1l2.testkit.Interception;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.CachingConfigurer;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperationSource;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Plain {@code @Cacheable} and its kin on two application contexts, with races forced by gates. */
class FencingTest {
  @AutoClose private static final Apps apps = new Apps();

  @AutoClose("shutdownNow")
  private static final ExecutorService threads = Executors.newCachedThreadPool();

  private static ApplicationContext nodeA;
  private static ApplicationContext nodeB;
  private static Rows a;
  private static Rows b;

  private final String key = UUID.randomUUID().toString();
  private final AtomicReference<String> row = new AtomicReference<>("old");
  private final AtomicInteger reads = new AtomicInteger();
  @AutoClose private final Gate gate = new Gate();

  @CacheConfig(cacheNames = "rows")
  static class Rows {
    @Cacheable(key = "#key", unless = "#result == 'vetoed'")
    public String plain(String key, Callable<String> source) throws Exception {
      return source.call();
    }

    @Cacheable(key = "#key", cacheManager = "cacheManager")
    public String viaManager(String key, Callable<String> source) throws Exception {
      return source.call();
    }

    @Cacheable(key = "#key", sync = true)
    public String sync(String key, Callable<String> source) throws Exception {
      return source.call();
    }

    @Cacheable(
        cacheNames = {"rows", "copies"},
        key = "#key")
    public String several(String key, Callable<String> source) throws Exception {
      return source.call();
    }

    @Cacheable(
        cacheNames = {"rows", "copies"},
        key = "#key")
    public CompletableFuture<String> future(String key, Callable<String> source) {
      return later(source).toFuture();
    }

    @Cacheable(key = "#key", sync = true)
    public CompletableFuture<String> syncFuture(String key, Callable<String> source) {
      return later(source).toFuture();
    }

    @Cacheable(key = "#key")
    public Mono<String> mono(String key, Callable<String> source) {
      return later(source);
    }

    @Cacheable(key = "#key", sync = true)
    public Mono<String> syncMono(String key, Callable<String> source) {
      return later(source);
    }

    @Cacheable(key = "#key")
    public Flux<String> flux(String key, Callable<String> source) {
      return later(source).flux();
    }

    @CachePut(key = "#key")
    public String save(String key, String value) {
      return value;
    }

    @CachePut(key = "#key")
    public Mono<String> saveLater(String key, String value) {
      return Mono.just(value);
    }

    @CacheEvict(cacheNames = {"rows", "copies"})
    public void evict(String key) {}

    @CacheEvict
    public Mono<Void> evictLater(String key) {
      return Mono.empty();
    }

    @CacheEvict(allEntries = true)
    public void clear() {}

    private static Mono<String> later(Callable<String> source) {
      return Mono.fromCallable(source).subscribeOn(Schedulers.fromExecutor(threads));
    }
  }

  enum Style {
    PLAIN,
    VIA_MANAGER,
    SYNC,
    SEVERAL,
    FUTURE,
    SYNC_FUTURE,
    MONO,
    SYNC_MONO,
    FLUX;

    String read(Rows rows, String key, Callable<String> source) throws Exception {
      return switch (this) {
        case PLAIN -> rows.plain(key, source);
        case VIA_MANAGER -> rows.viaManager(key, source);
        case SYNC -> rows.sync(key, source);
        case SEVERAL -> rows.several(key, source);
        case FUTURE -> rows.future(key, source).get();
        case SYNC_FUTURE -> rows.syncFuture(key, source).get();
        case MONO -> rows.mono(key, source).block();
        case SYNC_MONO -> rows.syncMono(key, source).block();
        case FLUX -> rows.flux(key, source).blockLast();
      };
    }
  }

  @BeforeAll
  static void start() {
    nodeA = apps.start(Rows.class);
    nodeB = apps.start(Rows.class);
    a = nodeA.getBean(Rows.class);
    b = nodeB.getBean(Rows.class);
  }

  @ParameterizedTest
  @EnumSource
  void aLoadThatAnEvictionOvertookIsNotCached(Style style) throws Exception {
    Future<String> overtaken = threads.submit(() -> style.read(a, key, this::readThenWait));
    gate.awaitArrival();
    row.set("new");
    b.evict(key);
    gate.open();

    assertThat(overtaken.get()).isEqualTo("old");
    Apps.catchUp(nodeA);
    assertThat(style.read(b, key, this::read)).isEqualTo("new");
    assertThat(style.read(a, key, this::read)).isEqualTo("new");
  }

  @ParameterizedTest
  @EnumSource
  void aValueIsSharedAndSoIsItsEviction(Style style) throws Exception {
    assertThat(style.read(a, key, this::read)).isEqualTo("old");
    Apps.awaitCached(nodeB, "rows", key);
    assertThat(style.read(b, key, this::read)).isEqualTo("old");
    assertThat(style.read(a, key, this::read)).isEqualTo("old");
    assertThat(reads).hasValue(1);

    row.set("new");
    a.evict(key);
    Apps.catchUp(nodeB);
    assertThat(style.read(b, key, this::read)).isEqualTo("new");
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "FLUX")
  void nullIsCached(Style style) throws Exception {
    row.set(null);
    assertThat(style.read(a, key, this::read)).isNull();
    assertThat(Apps.awaitCached(nodeB, "rows", key)).isNull();
    assertThat(style.read(b, key, this::read)).isNull();
    assertThat(reads).hasValue(1);
  }

  @ParameterizedTest
  @EnumSource
  void aFailureReachesItsCallerAndHoldsUpNobody(Style style) throws Exception {
    var failure = new IOException("source down");
    assertThatThrownBy(
            () ->
                style.read(
                    a,
                    key,
                    () -> {
                      throw failure;
                    }))
        .satisfies(
            thrown ->
                assertThat(thrown instanceof IOException ? thrown : thrown.getCause())
                    .isSameAs(failure));
    assertThat(style.read(b, key, this::read)).isEqualTo("old");
  }

  @Test
  void nobodyWaitsForAPlainMissAndAClearVoidsIt() throws Exception {
    Future<String> overtaken = threads.submit(() -> a.plain(key, this::readThenWait));
    gate.awaitArrival();
    assertThat(a.plain(key, () -> "vetoed")).isEqualTo("vetoed");
    assertThat(b.plain(key, () -> "vetoed")).isEqualTo("vetoed");
    b.clear();
    gate.open();
    overtaken.get();

    Apps.catchUp(nodeA);
    assertThat(b.plain(key, () -> "new")).isEqualTo("new");
    assertThat(a.plain(key, () -> "new")).isEqualTo("new");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPutAfterAnAbandonedMissIsAWrite(boolean vetoed) throws Exception {
    if (vetoed) {
      a.plain(key, () -> "vetoed");
    } else {
      assertThatThrownBy(
              () ->
                  a.plain(
                      key,
                      () -> {
                        throw new IOException();
                      }))
          .isInstanceOf(IOException.class);
    }
    b.plain(key, this::read);
    Apps.soon().until(() -> !Apps.REDIS.strings("KEYS", "*:e:rows:" + key).isEmpty());
    a.save(key, "saved");

    Apps.catchUp(nodeB);
    assertThat(b.plain(key, this::read)).isEqualTo("saved");
  }

  @Test
  void aWriteFromInsideTheMethodOutlivesItsFill() throws Exception {
    assertThat(a.plain(key, () -> a.save(key, "saved").replace("saved", "old"))).isEqualTo("old");
    assertThat(a.plain(key, this::read)).isEqualTo("saved");
    assertThat(b.plain(key, this::read)).isEqualTo("saved");
  }

  @Test
  void anInnerMissDoesNotLendItsFenceToAnOuterOne() throws Exception {
    a.plain(
        key,
        () -> {
          b.evict(key);
          a.plain(key, () -> "vetoed");
          return "old";
        });
    assertThat(a.plain(key, () -> "new")).isEqualTo("new");
  }

  @ParameterizedTest
  @EnumSource(names = {"PLAIN", "SYNC"})
  void everyLevelOfARecursionIsCached(Style style) throws Exception {
    assertThat(descend(style, 30)).isEqualTo("old");
    for (int depth = 0; depth <= 30; depth++) {
      assertThat(Apps.awaitCached(nodeB, "rows", key + depth)).isEqualTo("old");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"SEVERAL", "FUTURE"})
  void everyNamedCacheIsFilled(Style style) throws Exception {
    style.read(a, key, this::read);
    assertThat(Apps.awaitCached(nodeB, "copies", key)).isEqualTo("old");
  }

  @Test
  void syncLoadsOnceAmongNodesAndMayBeSlow() throws Exception {
    Future<String> first = threads.submit(() -> a.sync(key, this::readThenWait));
    gate.awaitArrival();
    long waits = Apps.engine(nodeB, "rows").stats().leaseWaits();
    Future<String> second = threads.submit(() -> b.sync(key, this::read));
    Apps.soon().until(() -> Apps.engine(nodeB, "rows").stats().leaseWaits() > waits);
    gate.open();

    assertThat(List.of(first.get(), second.get())).containsOnly("old");
    assertThat(reads).hasValue(1);
    assertThat(Apps.engine(nodeA, "rows").policy().loadTimeout()).hasMinutes(10);
  }

  @Test
  void aReactiveWriteDoesNotBlockYetIsSeenByTheNextRead() throws Exception {
    try (var proxy = FaultProxy.to(Apps.REDIS.port());
        var node = apps.start(Rows.class, "spring.data.redis.port=" + proxy.port())) {
      Rows rows = node.getBean(Rows.class);
      rows.plain(key, this::read);
      Interception held = proxy.holdRequest(Command.script("invalidate"));
      rows.evictLater(key).block();
      rows.saveLater(key, "saved").block();
      held.awaitHeld();
      CompletableFuture<String> next = rows.mono(key, this::read).toFuture();
      assertThat(next).isNotDone();
      held.release();
      assertThat(next.get()).isEqualTo("saved");
    }
  }

  /** Prefixes keys, as a multi-tenant application's decorator would. */
  static class Decorating implements CachingConfigurer {
    private final ObjectProvider<CacheManager> manager;

    Decorating(ObjectProvider<CacheManager> manager) {
      this.manager = manager;
    }

    @Override
    public CacheResolver cacheResolver() {
      return call -> List.of(prefixing(manager.getObject().getCache("rows")));
    }

    private static Cache prefixing(Cache target) {
      InvocationHandler prefixer =
          (proxy, method, args) -> {
            if (args != null) {
              args[0] = "tenant/" + args[0];
            }
            return method.invoke(target, args);
          };
      return (Cache)
          Proxy.newProxyInstance(
              Cache.class.getClassLoader(), new Class<?>[] {Cache.class}, prefixer);
    }
  }

  @Test
  void theFenceReachesThroughADecorator() throws Exception {
    var node = apps.start(List.of(Apps.Starter.class, Rows.class, Decorating.class));
    Rows rows = node.getBean(Rows.class);
    rows.plain(
        key,
        () -> {
          b.evict("tenant/" + key);
          return "old";
        });
    Apps.catchUp(node);
    assertThat(rows.plain(key, () -> "new")).isEqualTo("new");
    assertThat(Apps.awaitCached(nodeB, "rows", "tenant/" + key)).isEqualTo("new");
  }

  /** Stands for any aspect that the starter cannot replace, such as AspectJ's. */
  static class OwnInterceptor {
    @Bean
    @Primary
    CacheInterceptor ownInterceptor(CacheOperationSource source) {
      CacheInterceptor interceptor = new CacheInterceptor() {};
      interceptor.setCacheOperationSource(source);
      return interceptor;
    }
  }

  @Test
  void theFenceReachesTheApplicationsOwnInterceptor() throws Exception {
    var node = apps.start(List.of(Apps.Starter.class, Rows.class, OwnInterceptor.class));
    Rows rows = node.getBean(Rows.class);
    rows.plain(
        key,
        () -> {
          b.evict(key);
          return "old";
        });
    Apps.catchUp(node);
    assertThat(rows.plain(key, () -> "new")).isEqualTo("new");
    assertThat(rows.plain(key, this::read)).isEqualTo("new");
  }

  @Test
  void aLoadTimeoutEndsASyncMethodButNotAPlainOne() throws Exception {
    Rows rows = apps.start(Rows.class, "l1l2.defaults.load-timeout=50ms").getBean(Rows.class);
    Future<String> plain = threads.submit(() -> rows.plain(key, this::readThenWait));
    gate.awaitArrival();
    assertThatThrownBy(() -> rows.sync(key + "2", this::readThenWait))
        .hasMessageContaining("loadTimeout");
    gate.open();
    assertThat(plain.get()).isEqualTo("old");
    assertThat(Apps.awaitCached(nodeB, "rows", key)).isEqualTo("old");
  }

  private String descend(Style style, int depth) throws Exception {
    return style.read(a, key + depth, () -> depth == 0 ? read() : descend(style, depth - 1));
  }

  private String read() {
    reads.incrementAndGet();
    return row.get();
  }

  private String readThenWait() throws InterruptedException {
    String value = read();
    gate.pass();
    return value;
  }
}
