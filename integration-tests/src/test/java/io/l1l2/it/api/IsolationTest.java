package io.l1l2.it.api;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.CacheDefinition;
import io.l1l2.cache.Loader;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.Watch;
import io.l1l2.it.CapturedLog;
import io.l1l2.it.Rig;
import io.l1l2.serialization.Codec;
import io.l1l2.testkit.Gate;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing that a caller does to a value changes what another read returns. */
class IsolationTest {
  @RegisterExtension final Rig rig = new Rig();

  /** Where the cache runs, and through which API. */
  enum Setup {
    BLOCKING,
    ASYNC,
    LOCAL_ONLY
  }

  static final class Cart {
    String owner = "ann";
    final List<String> items = new ArrayList<>(List.of("pen"));
    final int[] counts = {1};
    transient String note;
    Object extra;

    static Cart with(Object extra) {
      var cart = new Cart();
      cart.extra = extra;
      return cart;
    }

    void spoil() {
      owner = "spoilt";
      items.clear();
      counts[0] = 0;
    }

    /** As an entity's, which compares only its id. */
    @Override
    public boolean equals(Object other) {
      return other instanceof Cart;
    }

    @Override
    public int hashCode() {
      return 1;
    }
  }

  record Config(String name, List<String> tags) {}

  record Flag(String name, boolean on) {}

  private <V> CacheDefinition<String, V> define(Setup setup, Class<V> type) {
    TieredCaches node =
        setup == Setup.LOCAL_ONLY
            ? rig.closing(TieredCaches.builder().localOnly().build())
            : rig.node().caches();
    return node.define(Rig.CACHE, String.class, type);
  }

  private TieredCache<String, Cart> carts(Setup setup, Loader<String, Cart> loader) {
    return (setup == Setup.ASYNC ? Api.ASYNC : Api.BLOCKING)
        .of(define(setup, Cart.class).build(loader));
  }

  private static void assertWholeAndSpoil(Cart cart) {
    assertThat(List.of(cart.owner, cart.items, cart.counts[0]))
        .containsExactly("ann", List.of("pen"), 1);
    cart.spoil();
  }

  private static void assertEveryReadIsWhole(TieredCache<String, Cart> cache) {
    try (Watch<Cart> watch = cache.watch("k")) {
      for (int round = 0; round < 2; round++) {
        assertWholeAndSpoil(cache.get("k"));
        assertWholeAndSpoil(cache.getIfPresent("k"));
        assertWholeAndSpoil(cache.getAll(List.of("k")).get("k"));
        assertWholeAndSpoil(cache.read("k").value());
        assertWholeAndSpoil(cache.lookup("k").value());
        assertWholeAndSpoil(cache.maxAge(Duration.ofHours(1)).get("k"));
        assertWholeAndSpoil(watch.get());
      }
    }
    assertThat(cache.stats().encodeFailures()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void theLoadersCallerKeepsTheOriginalAndAllOthersGetCopies(Setup setup) {
    var original = new Cart();
    TieredCache<String, Cart> cache = carts(setup, key -> original);

    assertThat(cache.get("k")).isSameAs(original);
    original.spoil();

    assertEveryReadIsWhole(cache);
    assertThat(cache.stats().loads()).isEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource
  void everyWriteTakesTheValueAsItWas(Setup setup) {
    TieredCache<String, Cart> cache = carts(setup, key -> null);
    List<Consumer<Cart>> writes =
        List.of(
            cart -> cache.put("k", cart),
            cart -> cache.writeThrough("k", () -> cart),
            cart -> cache.lookup("k").fill(cart));
    for (Consumer<Cart> write : writes) {
      var cart = new Cart();
      cart.extra = cart;
      cache.invalidate("k");
      write.accept(cart);
      cart.spoil();
      assertEveryReadIsWhole(cache);
    }
  }

  @Test
  void keysThatAreGivenOneRecordShareOneCopyUntilItChanges() {
    var config = new Config("default", new ArrayList<>(List.of("a")));
    TieredCache<String, Config> cache =
        rig.node().caches().define("defaults", String.class, Config.class).build();

    cache.put("first", config);
    cache.put("second", config);
    config.tags().add("b");
    cache.put("third", config);
    config.tags().clear();

    assertThat(cache.getIfPresent("second")).isSameAs(cache.getIfPresent("first"));
    assertThat(cache.getIfPresent("first")).isEqualTo(new Config("default", List.of("a")));
    assertThat(cache.getIfPresent("third")).isEqualTo(new Config("default", List.of("a", "b")));
  }

  @Test
  void aColdNodesFirstReaderHasItsOwnCopyToo() {
    carts(Setup.BLOCKING, key -> null).put("k", new Cart());
    TieredCache<String, Cart> cold = carts(Setup.BLOCKING, key -> null);
    assertWholeAndSpoil(cold.get("k"));
    assertEveryReadIsWhole(cold);
  }

  @ParameterizedTest
  @EnumSource
  void theCacheKeepsNoReferenceToTheOriginal(Setup setup) {
    TieredCache<String, Cart> cache = carts(setup, key -> new Cart());
    var original = new WeakReference<>(cache.get("k"));
    eventually()
        .pollInterval(Duration.ofMillis(50))
        .until(
            () -> {
              System.gc();
              return original.get() == null;
            });
    assertThat(cache.getIfPresent("k")).isNotNull();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachJoinerHasAnInstanceOfItsOwn(boolean copyable) throws Exception {
    Gate gate = rig.closing(new Gate());
    TieredCache<String, Cart> cache =
        carts(
            Setup.BLOCKING,
            key -> {
              gate.pass();
              return Cart.with(copyable ? null : Thread.currentThread());
            });
    Future<Cart> owner = rig.inBackground(() -> cache.get("k"));
    gate.awaitArrival();
    List<CompletableFuture<Cart>> joiners =
        Stream.generate(() -> cache.async().get("k")).limit(4).toList();
    gate.open();

    assertWholeAndSpoil(owner.get());
    joiners.forEach(joiner -> assertWholeAndSpoil(joiner.join()));
    assertThat(cache.stats().loads()).isEqualTo(copyable ? 1 : 5);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachListenerHasAnInstanceOfItsOwn(boolean copyable) {
    var version = new AtomicInteger();
    TieredCache<String, Cart> cache =
        carts(
            Setup.BLOCKING,
            key -> Cart.with(List.of(version.get(), copyable ? "" : Thread.currentThread())));
    Watch<Cart> watch = rig.closing(cache.watch("k"));
    var first = new AtomicReference<Cart>();
    var second = new AtomicReference<Cart>();
    watch.onChange(first::set).onChange(second::set);

    version.set(1);
    cache.invalidate("k");

    eventually().until(() -> first.get() != null && second.get() != null);
    assertWholeAndSpoil(first.get());
    assertWholeAndSpoil(second.get());
    assertWholeAndSpoil(watch.get());
  }

  @ParameterizedTest
  @EnumSource
  void aValueThatCannotBeCopiedIsReturnedCountedLoggedAndNotCached(Setup setup) {
    TieredCache<String, Cart> cache = carts(setup, key -> Cart.with(Thread.currentThread()));
    CapturedLog log = rig.closing(new CapturedLog());

    assertWholeAndSpoil(cache.get("k"));
    assertWholeAndSpoil(cache.get("k"));

    assertThat(cache.getIfPresent("k")).isNull();
    assertThat(cache.stats().encodeFailures()).isEqualTo(2);
    assertThat(log.text()).contains("java.lang.Thread is not supported");
  }

  @ParameterizedTest
  @EnumSource
  void immutableValuesAreShared(Setup setup) {
    TieredCache<String, Flag> flags = define(setup, Flag.class).build();
    flags.put("k", new Flag("a", true));
    assertThat(flags.getIfPresent("k")).isNotNull().isSameAs(flags.getIfPresent("k"));
  }

  @Test
  void aRecordsCollectionsAreSharedUnmodifiableOnEveryNode() {
    var original = new Config("a", new ArrayList<>(List.of("x")));
    TieredCache<String, Config> writer = define(Setup.BLOCKING, Config.class).build();
    writer.put("k", original);
    original.tags().clear();

    for (var cache : List.of(writer, define(Setup.BLOCKING, Config.class).build())) {
      assertThat(cache.getIfPresent("k")).isSameAs(cache.getIfPresent("k"));
      assertThat(cache.getIfPresent("k").tags()).containsExactly("x").isUnmodifiable();
    }
  }

  @Test
  void listsAndArraysAreCopied() {
    TieredCache<String, Object> cache = define(Setup.BLOCKING, Object.class).build();
    cache.put("list", new ArrayList<>(List.of(new Flag("a", true))));
    cache.put("carts", new ArrayList<>(List.of(new Cart())));
    cache.put("bytes", new byte[] {1});
    for (int round = 0; round < 2; round++) {
      List<?> list = (List<?>) cache.getIfPresent("list");
      assertThat(list).hasSize(1);
      list.clear();
      assertWholeAndSpoil((Cart) ((List<?>) cache.getIfPresent("carts")).get(0));
      assertThat(((byte[]) cache.getIfPresent("bytes"))[0]++).isEqualTo((byte) 1);
    }
  }

  @Test
  void aCodecThatWrapsItsBytesCannotShareThem() {
    Codec<ByteBuffer> wrapping =
        new Codec<>() {
          @Override
          public String fingerprint() {
            return "wrapping";
          }

          @Override
          public byte[] encode(ByteBuffer value) {
            return new byte[] {value.get(0)};
          }

          @Override
          public ByteBuffer decode(byte[] bytes, int offset, int length) {
            return ByteBuffer.wrap(bytes, offset, length).slice();
          }
        };
    TieredCache<String, ByteBuffer> cache =
        define(Setup.BLOCKING, ByteBuffer.class).codec(wrapping).build();
    cache.put("k", ByteBuffer.wrap(new byte[] {1}));
    cache.getIfPresent("k").put(0, (byte) 2);
    assertThat(cache.getIfPresent("k").get(0)).isEqualTo((byte) 1);
  }

  @Test
  void shareValuesOptsOutAndKeepsWhatCannotBeCopied() {
    TieredCache<String, Cart> cache =
        define(Setup.BLOCKING, Cart.class)
            .shareValues()
            .build(key -> Cart.with(key.equals("odd") ? Thread.currentThread() : null));
    assertThat(cache.get("k")).isSameAs(cache.get("k"));
    assertThat(cache.get("odd")).isSameAs(cache.get("odd"));
  }

  @Test
  void localOnlyShowsWhatAnotherNodeWouldRead() {
    TieredCache<String, Cart> cache = define(Setup.LOCAL_ONLY, Cart.class).shareValues().build();
    var cart = new Cart();
    cart.note = "transient";
    cache.put("k", cart);
    assertThat(cache.getIfPresent("k").note).isNull();
  }
}
