package io.l1l2.it.sizing;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** 100,000 keys are invalidated in one call, by and towards nodes with the default timeout. */
class MassInvalidationTest {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofMillis(200);
  private static final List<String> CHANGED = keys("changed-", 100_000);
  private static final List<String> UNTOUCHED = keys("untouched-", 2000);

  /** The changed keys that are cached at the time. */
  private static final List<String> CACHED = CHANGED.stream().filter(k -> k.endsWith("7")).toList();

  @RegisterExtension final Rig rig = new Rig();

  enum Circumstance {
    NO_FAULT,
    READER_MISSES_MORE_THAN_THE_LOG_HOLDS,
    WRITER_HAS_TO_QUEUE
  }

  @ParameterizedTest
  @EnumSource
  void untouchedKeysStayInL2AndNoNodeServesAChangedOne(Circumstance circumstance) {
    boolean readerMisses = circumstance == Circumstance.READER_MISSES_MORE_THAN_THE_LOG_HOLDS;
    TieredCache<String, String> seeder = cacheOn(rig.node());
    Stream.concat(CACHED.stream(), UNTOUCHED.stream()).forEach(key -> rig.source.set(key, "old"));
    Stream.of(CACHED, UNTOUCHED).forEach(keys -> readInBatches(seeder, keys));
    int entries = CACHED.size() + UNTOUCHED.size();
    Rig.TestNode writer =
        rig.node(b -> b.redisTimeout(DEFAULT_TIMEOUT).logLength(readerMisses ? 16 : 32_768));
    Rig.TestNode reader = rig.node(builder -> builder.redisTimeout(DEFAULT_TIMEOUT));
    TieredCache<String, String> writing = cacheOn(writer);
    TieredCache<String, String> reading = cacheOn(reader);
    Stream.of(CACHED, UNTOUCHED).forEach(keys -> readInBatches(reading, keys));
    assertThat(reading.stats().localSize()).isEqualTo(entries);
    long losses = reader.caches().stats().continuityLosses();

    CACHED.forEach(key -> rig.source.set(key, "new"));
    if (readerMisses) {
      reader.proxy().refuse();
      reader.proxy().cut();
    } else if (circumstance == Circumstance.WRITER_HAS_TO_QUEUE) {
      writer.proxy().refuse();
      writer.proxy().cut();
    }
    writing.invalidateAll(CHANGED);
    writer.proxy().heal();
    eventually()
        .atMost(Duration.ofMinutes(1))
        .until(() -> writer.caches().stats().queuedInvalidations() == 0);
    reader.advance(reading.policy().localTtl());
    if (readerMisses) {
      reader.proxy().heal();
      eventually().until(() -> reader.caches().stats().continuityLosses() > losses);
    }

    assertThat(readInBatches(reading, CACHED)).containsExactly("new");
    TieredCache<String, String> cold = cacheOn(rig.node());
    readInBatches(cold, UNTOUCHED);
    assertThat(cold.stats().l2Hits()).isEqualTo(UNTOUCHED.size());
  }

  private TieredCache<String, String> cacheOn(Rig.TestNode node) {
    eventually().until(() -> node.caches().stats().shardsDown() == 0);
    return node.define()
        .localMaximumSize(20_000)
        .bulkLoader(
            keys -> {
              Map<String, String> values = new HashMap<>();
              for (String key : keys) {
                values.put(key, rig.source.load(key));
              }
              return values;
            })
        .build(rig.source);
  }

  /** The distinct values of the keys. */
  private static Set<String> readInBatches(TieredCache<String, String> cache, List<String> keys) {
    Set<String> values = new HashSet<>();
    for (int from = 0; from < keys.size(); from += 500) {
      values.addAll(cache.getAll(keys.subList(from, from + 500)).values());
    }
    return values;
  }

  private static List<String> keys(String stem, int count) {
    return IntStream.range(0, count).mapToObj(i -> stem + i).toList();
  }
}
