package io.l1l2.cache;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.l1l2.cache.internal.model.CacheSpec;
import io.l1l2.cache.internal.model.Settings;
import io.l1l2.cache.internal.model.Sharing;
import io.l1l2.cache.internal.names.Subjects;
import io.l1l2.cache.internal.node.Node;
import io.l1l2.cache.internal.values.DefaultFormats;
import io.l1l2.cache.internal.values.NoCodec;
import io.l1l2.serialization.Codec;
import io.l1l2.serialization.KeyCodec;
import io.l1l2.serialization.internal.AllowedClasses;
import io.l1l2.serialization.internal.ValueFormat;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one cache, from {@link TieredCaches#define}. Every setting is optional. A bad
 * value is refused with {@link IllegalArgumentException}.
 */
public final class CacheDefinition<K, V> {

  private final Node node;

  private final Class<?> definer;
  private final List<String> packages = new ArrayList<>();
  private final String name;
  private final Class<K> keyType;
  private final Type valueType;
  private final List<Class<?>> subtypes = new ArrayList<>();

  private final CachePolicy policy = new CachePolicy();
  private @Nullable BulkLoader<K, V> bulkLoader;
  private @Nullable Codec<V> codec;
  private @Nullable KeyCodec<K> keyCodec;
  private @Nullable ToLongFunction<? super V> sourceVersion;
  private Function<? super K, ? extends Collection<String>> tags = key -> List.of();
  private Function<? super V, Duration> ttlFromValue = value -> Settings.LONGEST;
  private Predicate<? super K> keyFilter = key -> true;

  CacheDefinition(Node node, String name, Class<K> keyType, Type valueType, Class<?> definer) {
    Subjects.name("cache name", name);
    this.node = node;
    this.definer = definer;
    this.name = name;
    this.keyType = requireNonNull(keyType, "keyType");
    this.valueType = requireNonNull(valueType, "valueType");
  }

  /** The greatest age of a value, counted from when its load began. Default 10 minutes. */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> ttl(Duration ttl) {
    policy.ttl = Settings.positive("ttl", ttl);
    return this;
  }

  /** How long L1 is trusted without word from Redis: the bound on staleness. Default 5 s. */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> localTtl(Duration localTtl) {
    policy.localTtl = Settings.positive("localTtl", localTtl);
    return this;
  }

  /** How many values L1 holds, besides watched keys. Default 10,000. */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> localMaximumSize(long size) {
    policy.localMaximumSize =
        Settings.between("localMaximumSize", size, 0L, (long) Integer.MAX_VALUE);
    return this;
  }

  /** The loader for {@code getAll} and {@code warmUp}, and for single keys if there is no other. */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> bulkLoader(BulkLoader<K, V> bulkLoader) {
    this.bulkLoader = requireNonNull(bulkLoader, "bulkLoader");
    return this;
  }

  /**
   * Derives up to 16 tags from a key, for {@link TieredCaches#invalidateTag}. The function must
   * give the same tags for the same key on every node.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> tags(Function<? super K, ? extends Collection<String>> tags) {
    this.tags = requireNonNull(tags, "tags");
    policy.hasTags = true;
    return this;
  }

  /** How long "absent" is cached, at most {@code ttl}. Zero caches no absence. Default 30 s. */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> absentTtl(Duration absentTtl) {
    policy.absentTtl = Settings.notNegative("absentTtl", absentTtl);
    return this;
  }

  /**
   * How many absent keys L1 holds, apart from the values, and how many this node writes to Redis
   * per {@code absentTtl}. Default 10,000.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> maxAbsentEntries(int count) {
    policy.maxAbsentEntries = Settings.atLeast("maxAbsentEntries", count, 1);
    return this;
  }

  /** Tells which keys may exist. Any other key is absent, with no I/O. Default: all may. */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> keyFilter(Predicate<? super K> mayExist) {
    keyFilter = requireNonNull(mayExist, "keyFilter");
    return this;
  }

  /** Gives each value its own lifetime, at most {@code ttl}. Zero or less leaves it uncached. */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> ttlFromValue(Function<? super V, Duration> lifetime) {
    ttlFromValue = requireNonNull(lifetime, "ttlFromValue");
    return this;
  }

  /** The greatest share, up to 0.5, by which a lifetime is shortened at random. Default 0.1. */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> ttlJitter(double share) {
    policy.ttlJitter = Settings.between("ttlJitter", share, 0.0, 0.5);
    return this;
  }

  /** Whether keys that are being read are reloaded before they expire. Default true. */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> refreshAhead(boolean enabled) {
    policy.refreshAhead = enabled;
    return this;
  }

  /**
   * Runs refreshes on the node's threads, so that no reader waits for one. The loader must then not
   * depend on thread-local state. Default: the one reader that finds a key due runs the loader.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> refreshInBackground() {
    policy.refreshInBackground = true;
    return this;
  }

  /** How long a loader may run before its thread is interrupted and reads fail. Default 10 s. */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> loadTimeout(Duration timeout) {
    policy.loadTimeout = Settings.positive("loadTimeout", timeout);
    return this;
  }

  /**
   * How long a read waits for another node's load before it loads by itself, and how long a load
   * waits for the rate limit and the bulkhead before it is rejected. Default 10 s.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> waitLimit(Duration limit) {
    policy.waitLimit = Settings.notNegative("waitLimit", limit);
    return this;
  }

  /** The bulkhead: how many loader calls this node runs at once. Default 64. */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> maxConcurrentLoads(int count) {
    policy.maxConcurrentLoads = Settings.atLeast("maxConcurrentLoads", count, 1);
    return this;
  }

  /** How many loads may wait for the bulkhead; more are rejected at once. Default 10,000. */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> maxWaitingLoads(int count) {
    policy.maxWaitingLoads = Settings.atLeast("maxWaitingLoads", count, 0);
    return this;
  }

  /** How many loader calls this node starts in each second. Default: no limit. */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> maxLoadsPerSecond(int count) {
    policy.maxLoadsPerSecond = Settings.atLeast("maxLoadsPerSecond", count, 1);
    return this;
  }

  /** After this many failed loads in a row, rejects loads for {@code delay}. Default: off. */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> circuitBreaker(int failures, Duration delay) {
    policy.circuitBreakerFailures =
        Settings.between("circuitBreaker failures", failures, 1, 100_000);
    policy.circuitBreakerDelay = Settings.positive("circuitBreaker delay", delay);
    return this;
  }

  /** The least time between loads of a key that changes faster than it loads. Default 100 ms. */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> reloadInterval(Duration interval) {
    policy.reloadInterval =
        Settings.between("reloadInterval", interval, Duration.ZERO, Duration.ofSeconds(10));
    return this;
  }

  /**
   * For this long after expiry, serves the value while it is {@linkplain #refreshInBackground
   * reloaded in the background}. Default: off.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> staleWhileRevalidate(Duration afterExpiry) {
    policy.staleWhileRevalidate = Settings.positive("staleWhileRevalidate", afterExpiry);
    return this;
  }

  /** If a load fails, serves this node's expired value, up to this age. Default: off. */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> staleIfError(Duration greatestAge) {
    policy.staleIfErrorAge = Settings.positive("staleIfError", greatestAge);
    return this;
  }

  /**
   * If a load fails, serves the key's last value up to this age, marked {@linkplain Read#stale
   * stale}, even if it was invalidated or Redis is down. The value is kept in this process, in
   * Redis past its {@code ttl}, and in the node's {@linkplain TieredCachesBuilder#snapshotDirectory
   * snapshot}. While a key's loads keep failing, one reader at a time retries. Default: off.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> lastKnownGood(Duration greatestAge) {
    policy.lastKnownGoodAge = Settings.positive("lastKnownGood", greatestAge);
    return this;
  }

  /**
   * If a reload takes longer than {@code wait}, serves this node's expired value, up to the given
   * age, while the load finishes in the background. Default: off.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> softTimeout(Duration wait, Duration greatestAge) {
    policy.softTimeout = Settings.positive("softTimeout", wait);
    policy.softTimeoutAge = Settings.positive("softTimeout age", greatestAge);
    return this;
  }

  /** Reads a value's row version, which only grows. No value then replaces a newer one. */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> sourceVersion(ToLongFunction<? super V> version) {
    sourceVersion = requireNonNull(version, "sourceVersion");
    return this;
  }

  /**
   * How far the loader's source may lag behind a commit, up to 5 minutes. A value loaded within
   * that time after an invalidation lives only until it has passed. Default zero.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> sourceLag(Duration lag) {
    policy.sourceLag = Settings.between("sourceLag", lag, Duration.ZERO, Settings.MAX_SOURCE_LAG);
    return this;
  }

  /** Compares at most one served value per interval with the source. Default: off. */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> audit(Duration interval) {
    policy.auditInterval = Settings.positive("audit", interval);
    return this;
  }

  /** Allows classes that the declared value type does not name, for the default codec. */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> subtypes(Class<?>... subtypes) {
    this.subtypes.addAll(List.of(subtypes));
    return this;
  }

  /**
   * Allows the classes in these packages and those below them, for the default codec. The
   * application's own packages, and the classes that the value type leads to, are allowed already.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> allowedPackages(String... names) {
    Stream.of(names).map(AllowedClasses::packageName).forEach(packages::add);
    return this;
  }

  /**
   * Hands the same instance to all readers even if it is mutable, which saves a copy on each hit.
   * Nobody may then change a value after giving it to the cache or getting it. Default: off.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> shareValues() {
    policy.shareValues = true;
    return this;
  }

  /**
   * Keeps the values out of Redis, for what cannot be stored, such as compiled rules. Each node
   * loads its own, and {@linkplain #shareValues shares} them among its readers. They follow
   * invalidations and inputs like any others. Default: off.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> localOnly() {
    policy.localOnly = true;
    return shareValues();
  }

  /**
   * Makes the values independent of whatever their loader reads from caches. A change to that then
   * leaves them in place until they expire or are invalidated themselves. Default: off.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> ignoreInputs() {
    policy.ignoreInputs = true;
    return this;
  }

  /** Turns values into bytes. The default needs no registration, and reads only allowed classes. */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> codec(Codec<V> codec) {
    this.codec = requireNonNull(codec, "codec");
    return this;
  }

  /** Turns keys into text and back. Default: {@link KeyCodec#of} the key type. */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> keyCodec(KeyCodec<K> keyCodec) {
    this.keyCodec = requireNonNull(keyCodec, "keyCodec");
    return this;
  }

  /** The greatest size of an encoded value before compression, up to 256 MiB. Default 8 MiB. */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> maxValueBytes(int bytes) {
    policy.maxValueBytes = Settings.between("maxValueBytes", bytes, 1, 256 << 20);
    return this;
  }

  /**
   * Builds a cache that reads through the loader.
   *
   * @throws IllegalArgumentException if the key or value type cannot be stored
   * @throws IllegalStateException if the settings contradict each other, or the name is taken
   */
  public TieredCache<K, V> build(Loader<? super K, ? extends V> loader) {
    return create(CacheSpec.asBulk(loader));
  }

  /** Builds a cache that has only the bulk loader, or none: each read then brings its own. */
  public TieredCache<K, V> build() {
    return create(bulkLoader);
  }

  private TieredCache<K, V> create(@Nullable BulkLoader<K, V> loader) {
    refuseContradictions(loader != null);
    Codec<V> values = policy.localOnly ? new NoCodec<>() : codec;
    ValueFormat<V> format =
        values != null ? new ValueFormat<>(values, policy.maxValueBytes) : defaultFormat();
    CacheSpec<K, V> spec =
        new CacheSpec<>(
            name,
            policy.snapshot(),
            keyCodec != null ? keyCodec : KeyCodec.of(keyType),
            format,
            Sharing.of(policy, values),
            loader,
            bulkLoader,
            tags,
            ttlFromValue,
            keyFilter,
            sourceVersion);
    return node.add(spec);
  }

  private ValueFormat<V> defaultFormat() {
    return node.formats.of(
        new DefaultFormats.Recipe(
            valueType,
            List.copyOf(subtypes),
            List.copyOf(packages),
            definer,
            Thread.currentThread().getContextClassLoader(),
            policy.maxValueBytes));
  }

  private void refuseContradictions(boolean hasLoader) {
    boolean loadsInBackground =
        !policy.staleWhileRevalidate.isZero()
            || !policy.softTimeout.isZero()
            || !policy.auditInterval.isZero();
    refuseIf(
        loadsInBackground && !hasLoader,
        "staleWhileRevalidate, softTimeout and audit need a loader");
    refuseIf(codec != null && !subtypes.isEmpty(), "subtypes apply only to the default codec");
    refuseIf(
        codec != null && !packages.isEmpty(), "allowedPackages apply only to the default codec");
    refuseIf(
        policy.localOnly && (sourceVersion != null || !policy.sourceLag.isZero()),
        "sourceVersion and sourceLag are enforced by Redis, so localOnly cannot have them");
    refuseUnlessPastTtl("staleIfError", policy.staleIfErrorAge);
    refuseUnlessPastTtl("softTimeout", policy.softTimeoutAge);
  }

  private void refuseUnlessPastTtl(String setting, Duration age) {
    refuseIf(
        !age.isZero() && age.compareTo(policy.ttl) <= 0,
        "the greatest age of %s (%s) must be more than ttl (%s)"
            .formatted(setting, age, policy.ttl));
  }

  private void refuseIf(boolean contradictory, String reason) {
    if (contradictory) {
      throw new IllegalStateException("Cache '" + name + "': " + reason);
    }
  }
}
