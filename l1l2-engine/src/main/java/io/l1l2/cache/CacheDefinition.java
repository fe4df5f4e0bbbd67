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

  /**
   * How many values L1 holds, besides watched keys. Default 10,000.
   *
   * <p>With zero, L1 keeps none.
   */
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
   *
   * <p>Entries that a tag has invalidated hold their memory in Redis until they expire or are
   * replaced. A node tracks tags in 16,384 slots. A key whose tag shares a slot with an invalidated
   * one is checked with Redis once, and is not loaded again.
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
   *
   * <p>Past that budget, an absence stays in this node's L1 only. At most two budgets of a node's
   * absences are alive in Redis at once.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> maxAbsentEntries(int count) {
    policy.maxAbsentEntries = Settings.atLeast("maxAbsentEntries", count, 1);
    return this;
  }

  /**
   * Tells which keys may exist. Any other key is absent, with no I/O. Default: all may.
   *
   * <p>It runs on each read that L1 cannot answer, before the size and tags of the key are looked
   * at, so it must be quick and thread-safe. Only {@link TieredCache#fromSource} skips it. It must
   * pass every key that exists, so add a new key to a Bloom filter on every node before that key is
   * read.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> keyFilter(Predicate<? super K> mayExist) {
    keyFilter = requireNonNull(mayExist, "keyFilter");
    return this;
  }

  /**
   * Gives each value its own lifetime, at most {@code ttl}. Zero or less leaves it uncached.
   *
   * <p>The lifetime applies to both levels, counts from when the load began, and is shortened by
   * {@link #ttlJitter}.
   */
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

  /**
   * Whether keys that are being read are reloaded before they expire. Default true.
   *
   * <p>A key is due ahead of its expiry by a tenth of its lifetime plus its load time multiplied by
   * 1 + X. Each node draws X from an exponential distribution with mean 1, so one node usually goes
   * first. That lead is at most half of the lifetime, and a {@linkplain TieredCache#hotKeys hot
   * key} gets a twentieth more. If the load takes longer than the lead, readers wait for the rest
   * of it.
   *
   * <p>The first reader after that time runs the cache's own loader, also for a value that another
   * loader gave. It waits neither for another node nor for the bulkhead or the rate limit. An
   * asynchronous reader does not wait at all, and {@code getIfPresent} and {@code lookup} leave the
   * refresh to the next reader. A cache runs at most 1,024 background reads at once.
   *
   * <p>A refresh is not an invalidation: other nodes serve the previous value until they have
   * fetched the new one. An invalidation during a refresh voids it. After a failure, the node waits
   * 100 ms before the next attempt, doubling up to 25.6 s, and logs at most one failure a minute.
   * While Redis is down, a key that is being read is reloaded before its {@code localTtl} runs out.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> refreshAhead(boolean enabled) {
    policy.refreshAhead = enabled;
    return this;
  }

  /**
   * Runs refreshes on the node's threads, so that no reader waits for one. The loader must then not
   * depend on thread-local state. Default: the one reader that finds a key due runs the loader.
   *
   * <p>With this, a hot key is also reloaded as soon as it is invalidated.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> refreshInBackground() {
    policy.refreshInBackground = true;
    return this;
  }

  /**
   * How long a loader may run before its thread is interrupted and reads fail. Default 10 s.
   *
   * <p>It is checked every 50 ms. A loader that ignores the interrupt keeps its place in the
   * bulkhead until it returns.
   */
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

  /**
   * The bulkhead: how many loader calls this node runs at once. Default 64.
   *
   * <p>A bulk call counts once, and callers go before background work. A blocking read from inside
   * a loader of the same cache needs no second place.
   */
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

  /**
   * How many loader calls this node starts in each second. Default: no limit.
   *
   * <p>The seconds are fixed windows, so twice the count can start around the edge of one.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> maxLoadsPerSecond(int count) {
    policy.maxLoadsPerSecond = Settings.atLeast("maxLoadsPerSecond", count, 1);
    return this;
  }

  /**
   * After this many failed loads in a row, rejects loads for {@code delay}. Default: off.
   *
   * <p>It then lets one load through, whose success closes it and whose failure opens it again. Any
   * exception or timeout of a loader is a failure, so return null for "not found". The count can be
   * up to 100,000.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> circuitBreaker(int failures, Duration delay) {
    policy.circuitBreakerFailures =
        Settings.between("circuitBreaker failures", failures, 1, 100_000);
    policy.circuitBreakerDelay = Settings.positive("circuitBreaker delay", delay);
    return this;
  }

  /**
   * The least time between loads of a key that changes faster than it loads. Default 100 ms.
   *
   * <p>After invalidations have overtaken three loads of a key in a row, the node starts one load
   * of it per interval, until a value is cached. Readers in between share the next load, and so
   * take up to this much longer. Each node paces up to 1,024 keys per cache. The interval can be up
   * to 10 s, and zero turns pacing off.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> reloadInterval(Duration interval) {
    policy.reloadInterval =
        Settings.between("reloadInterval", interval, Duration.ZERO, Duration.ofSeconds(10));
    return this;
  }

  /**
   * For this long after expiry, serves the value while it is {@linkplain #refreshInBackground
   * reloaded in the background}. Default: off.
   *
   * <p>This needs the cache's own loader. Like {@link #staleIfError} and {@link #softTimeout}, it
   * never serves a value that was invalidated, or whose lifetime {@link #sourceLag} cut short.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> staleWhileRevalidate(Duration afterExpiry) {
    policy.staleWhileRevalidate = Settings.positive("staleWhileRevalidate", afterExpiry);
    return this;
  }

  /**
   * If a load fails, serves this node's expired value, up to this age. Default: off.
   *
   * <p>A read of an expired key still tries the source first, unless another node is retrying after
   * a failure. Add a {@link #circuitBreaker} to spare a failing source.
   */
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
   *
   * <p>This serves {@code get}, {@code read}, {@code getAll} and handles, and a {@code maxAge} view
   * within its own age. It never serves {@code fromSource}, {@code getIfPresent} or {@code lookup},
   * and {@code warmUp} reports the key as failed.
   *
   * <p>The readers of a key's first failing load wait for it. After that, one reader tries again
   * every 100 ms, doubling up to 5 s. That reader waits, unless it uses the cache's own loader and
   * is asynchronous or a handle, or the cache has {@link #refreshInBackground}. A successful load,
   * a write, an invalidation or 30 s without a read ends the back-off.
   *
   * <p>The process keeps twice {@code localMaximumSize} values and twice {@code maxAbsentEntries}
   * absences, each at least 1,000, within the node's {@code localMaximumBytes}. The longest unused
   * go first, and watched keys stay.
   *
   * <p>Redis gets what the node loads or writes about 50 ms later, and an older value never
   * replaces a newer one there. After a failed load, the node asks Redis for a newer value, and
   * gives back one that Redis has lost. An absence stays there as long as the value that it
   * replaces would have, and otherwise for a minute, so that unknown keys cannot fill Redis.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> lastKnownGood(Duration greatestAge) {
    policy.lastKnownGoodAge = Settings.positive("lastKnownGood", greatestAge);
    return this;
  }

  /**
   * If a reload takes longer than {@code wait}, serves this node's expired value, up to the given
   * age, while the load finishes in the background. Default: off.
   *
   * <p>This applies only to the cache's own loader, since one that is passed to a call must not
   * outlive that call.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> softTimeout(Duration wait, Duration greatestAge) {
    policy.softTimeout = Settings.positive("softTimeout", wait);
    policy.softTimeoutAge = Settings.positive("softTimeout age", greatestAge);
    return this;
  }

  /**
   * Reads a value's row version, which only grows. No value then replaces a newer one.
   *
   * <p>Redis keeps each key's highest version for one {@code ttl}, also through invalidations and
   * clears. Any {@code long} works. A load that finds a lower version answers its callers and is
   * not cached. There are these limits:
   *
   * <ul>
   *   <li>A load is not compared while Redis is down, during a write-through, or after the wait
   *       limit. Its value stays in that node's L1 for at most {@code localTtl}.
   *   <li>The version is forgotten if Redis evicts the key, or a full replay queue collapses to a
   *       clear.
   *   <li>A node that has not defined the cache keeps a version for 10 minutes.
   *   <li>On a node without Redis, a put is compared only with the value in L1.
   * </ul>
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> sourceVersion(ToLongFunction<? super V> version) {
    sourceVersion = requireNonNull(version, "sourceVersion");
    return this;
  }

  /**
   * How far the loader's source may lag behind a commit, up to 5 minutes. A value loaded within
   * that time after an invalidation lives only until it has passed. Default zero.
   *
   * <p>Such a value also lives at most {@code localTtl}, so no old value outlives the lag plus
   * {@code localTtl}. A cache or tag that Redis does not know yet counts as just invalidated, so
   * its first values are loaded again.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> sourceLag(Duration lag) {
    policy.sourceLag = Settings.between("sourceLag", lag, Duration.ZERO, Settings.MAX_SOURCE_LAG);
    return this;
  }

  /**
   * Compares at most one served value per interval with the source. Default: off.
   *
   * <p>One L1 hit in 128 is a candidate, so popular keys are checked most, and handles are not
   * checked. The cache's own loader loads it again as background work, which counts towards the
   * circuit breaker. A load that fails ends the check.
   *
   * <p>A difference may be a write whose invalidation is on its way, so the audit waits for {@code
   * localTtl} plus {@code sourceLag}. If the node still serves the same value and a second load
   * still differs, the mismatch is counted, and logged without the values. Values are the same if
   * they are equal or encode to the same bytes, so one that holds the time of its load always
   * mismatches.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> audit(Duration interval) {
    policy.auditInterval = Settings.positive("audit", interval);
    return this;
  }

  /**
   * Allows classes that the declared value type does not name, for the default codec.
   *
   * <p>A listed class stays on the fast path wherever one of its supertypes is declared. The order
   * does not matter, and the permitted subclasses of a sealed type need no listing.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> subtypes(Class<?>... subtypes) {
    this.subtypes.addAll(List.of(subtypes));
    return this;
  }

  /**
   * Allows the classes in these packages and those below them, for the default codec. The
   * application's own packages, and the classes that the value type leads to, are allowed already.
   *
   * <p>In full, these are allowed without this call:
   *
   * <ul>
   *   <li>The classes of the declared type's arguments and fields, at any depth, and of an
   *       interface's getters. Also their subtypes and the {@code Serializable} classes of their
   *       packages, unless the declared class is a function interface or as general as {@code
   *       Object}.
   *   <li>The package of the class that calls {@code define}, and those below it. Also the classes
   *       in its jar whose package starts with the same two names, such as {@code com.acme}. In
   *       Spring, the same goes for classes with cache annotations, and Boot's base packages are
   *       allowed.
   *   <li>The JDK's value classes, collections and exceptions; the collections of Guava, Kotlin,
   *       Hibernate and Spring; Hibernate's proxies; Spring Data's pages; Spring Security's {@code
   *       User} and authorities; {@code JsonNode}; and protobuf messages.
   *   <li>Any {@code Serializable} collection of a declared kind, if another rule allows what it
   *       holds.
   * </ul>
   *
   * <p>Classes that published attacks use, such as {@code URL}, are allowed only if you declare
   * that very class or allow its package. {@code jdk.serialFilter} applies on top of all this. A
   * class that is not allowed is never initialized by a reader, and is refused by name by a writer.
   */
  @CanIgnoreReturnValue
  public CacheDefinition<K, V> allowedPackages(String... names) {
    Stream.of(names).map(AllowedClasses::packageName).forEach(packages::add);
    return this;
  }

  /**
   * Hands the same instance to all readers even if it is mutable, which saves a copy on each hit.
   * Nobody may then change a value after giving it to the cache or getting it. Default: off.
   *
   * <p>Without this, only deeply immutable values are shared: strings, numbers, times, enums,
   * {@code Pattern}, protobuf messages, and the JDK's and Guava's immutable collections, records
   * and classes with final fields that hold only such things. The caller that ran the loader keeps
   * the original of any other value. Everybody else gets a copy of it as it was then, with no
   * transient state.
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
   *
   * <p>A {@code put} or {@code writeThrough} invalidates the key on the other nodes, and its value
   * lives at most {@code localTtl}. {@link #sourceVersion} and {@link #sourceLag} need Redis and
   * are refused, and {@link #lastKnownGood} keeps its values only in the process.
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
