package io.l1l2.cache;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * L1 tells Caffeine of only some of its reads. This replays the same seeded requests against L1 and
 * against a Caffeine that hears all of them.
 */
class HitRatioTest {
  private static final long SEED = 7;
  private static final int RUNS_IN_DOUBT = 9;

  enum Workload {
    /** Zipf, with exponent 1. */
    SKEWED,
    /** The same, interrupted by runs of keys that are never read again: 0.5% of all requests. */
    SCANNING,
    /** The same, but three times the most popular quarter of the keys goes and new keys come. */
    SHIFTING;

    int[] requests(int keys, int count) {
      double[] cumulative = new double[keys];
      Arrays.setAll(cumulative, rank -> 1.0 / (rank + 1));
      Arrays.parallelPrefix(cumulative, Double::sum);
      var random = new SplittableRandom(SEED);
      int[] requests = new int[count];
      for (int i = 0; i < count; i++) {
        int rank =
            Math.abs(Arrays.binarySearch(cumulative, random.nextDouble(cumulative[keys - 1])) + 1);
        requests[i] =
            switch (this) {
              case SKEWED -> rank;
              case SCANNING -> i % (count / 4) < count / 800 ? keys + i : rank;
              case SHIFTING -> rank + i / (count / 4) * (keys / 4);
            };
      }
      return requests;
    }
  }

  @ParameterizedTest
  @EnumSource
  void staysWithinOnePointOfCaffeine(Workload workload) {
    compare(workload, 2_000, 300_000, 25, 75, 100, 150);
  }

  @Tag("soak")
  @ParameterizedTest
  @EnumSource
  void staysWithinOnePointOfCaffeineOverMillionsOfRequests(Workload workload) {
    compare(workload, 20_000, 3_000_000, 5, 25, 75, 95, 100, 150);
  }

  private static void compare(Workload workload, int keys, int count, int... percentsOfKeys) {
    int[] requests = workload.requests(keys, count);
    var softly = new SoftAssertions();
    double best = 0;
    for (int percentOfKeys : percentsOfKeys) {
      int size = keys * percentOfKeys / 100;
      double plain = caffeine(size, requests);
      double sampled = l1(size, requests);
      // Caffeine's policy is randomised, and one run of it can be most of a point off its own mean.
      if (Math.abs(plain - sampled) > 0.5) {
        for (int run = 2; run <= RUNS_IN_DOUBT; run++) {
          plain += (caffeine(size, requests) - plain) / run;
          sampled += (l1(size, requests) - sampled) / run;
        }
      }
      String row =
          "%s, size %d: Caffeine %.2f%%, L1 %.2f%%".formatted(workload, size, plain, sampled);
      System.out.println(row);
      softly.assertThat(sampled).as(row).isGreaterThan(plain - 1);
      best = Math.max(best, plain);
    }
    softly.assertThat(best).as("the sizes reach the ratios at which L1 samples").isGreaterThan(98);
    softly.assertAll();
  }

  private static double caffeine(int size, int[] requests) {
    Cache<Integer, Integer> cache =
        Caffeine.newBuilder().executor(Runnable::run).maximumSize(size).recordStats().build();
    for (int key : requests) {
      var unused = cache.get(key, k -> k);
    }
    return 100 * cache.stats().hitRate();
  }

  private static double l1(int size, int[] requests) {
    try (TieredCaches caches = TieredCaches.builder().localOnly().clock(() -> 0).build()) {
      TieredCache<Integer, Integer> cache =
          caches.define("ratio", Integer.class, Integer.class).localMaximumSize(size).build(k -> k);
      for (int key : requests) {
        cache.get(key);
      }
      assertThat(cache.stats().localSize()).isLessThanOrEqualTo(size);
      return 100 * cache.stats().hitRatio();
    }
  }
}
