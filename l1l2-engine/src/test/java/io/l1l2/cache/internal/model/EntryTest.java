package io.l1l2.cache.internal.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.bus.Keyspace;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EntryTest {
  @ParameterizedTest
  @ValueSource(longs = {0, -1, Long.MAX_VALUE - 5, Long.MIN_VALUE})
  void keepsTheLargestSettingsAtAnyTimeOfTheClock(long bornAt) {
    long expiresAt = bornAt + Settings.LONGEST.toNanos() - 1;
    long refreshAt = expiresAt - 60_000_000_001L;
    var basis =
        new Basis(
            Keyspace.MAX_SHARDS - 1,
            new int[] {7},
            1L << 40,
            Long.MAX_VALUE,
            bornAt + 1,
            Basis.Cover.NONE);
    var lifetime = new Lifetime.Of(bornAt, expiresAt, refreshAt, 1_000, true);

    var entry = new Entry<>(new Snapshot<>("value", null, 5), 3, lifetime, basis);

    assertThat(entry.basis()).isEqualTo(basis);
    assertThat(entry.snapshot()).isEqualTo(new Snapshot<>("value", null, 5));
    assertThat(entry.expiresAt()).isEqualTo(expiresAt);
    assertThat(refreshAt - entry.refreshAt()).isBetween(0L, 10_000L);
    assertThat(entry.provisional()).isTrue();
    assertThat(entry.isCurrent(bornAt, basis.stamp())).as("before its first renewal").isFalse();
  }
}
