package io.l1l2.bus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.connection.CRC16;

class KeyspaceTest {
  /** These values are part of the stored layout. If one changes, the format version must too. */
  @ParameterizedTest
  @CsvSource({
    "e:values:acme, 13, 208",
    "e:values:globex, 6, 110",
    "e:flags:42, 4, 65",
    "e:flags:43, 13, 223"
  })
  void aKeysShardNeverChanges(String key, int of16, int of256) {
    assertThat(new Keyspace("shop", 1).shardOf(key)).isZero();
    assertThat(new Keyspace("shop", 16).shardOf(key)).isEqualTo(of16);
    assertThat(new Keyspace("shop", 256).shardOf(key)).isEqualTo(of256);
  }

  @ParameterizedTest
  @CsvSource({"0, 460", "1, 16", "2, 461", "15, 427"})
  void aShardsHashTagNeverChanges(int shard, int tag) {
    assertThat(new Keyspace("shop", 16).prefix(shard)).isEqualTo("l1l2:1:shop:{" + tag + "}:");
    assertThat(new Keyspace("shop", 256).prefix(shard)).isEqualTo("l1l2:1:shop:{" + tag + "}:");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 16, 256})
  void eachEqualRangeOfClusterSlotsHasOneShard(int shards) {
    var keyspace = new Keyspace("shop", shards);
    Stream<Integer> ranges =
        IntStream.range(0, shards)
            .mapToObj(shard -> keyspace.prefix(shard).split("[{}]", -1)[1])
            .map(tag -> CRC16.crc16(tag.getBytes(UTF_8)) % 16384 * shards / 16384);
    assertThat(ranges).doesNotHaveDuplicates();
  }

  @Test
  void consecutiveKeysSpreadEvenly() {
    var keyspace = new Keyspace("shop", 16);
    int[] counts = new int[16];
    IntStream.range(0, 16_000).forEach(id -> counts[keyspace.shardOf("e:users:" + id)]++);
    assertThat(Arrays.stream(counts)).allSatisfy(count -> assertThat(count).isBetween(900, 1100));
  }
}
