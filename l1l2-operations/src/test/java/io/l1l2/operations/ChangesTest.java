package io.l1l2.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.l1l2.cache.Target;
import io.l1l2.cache.TieredCaches;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ChangesTest {
  @AutoClose private final Shop shop = new Shop();

  @Test
  void namesEachChangeOnceWithItsTimeAndNode() {
    TieredCaches node = shop.node("pod 1%\n", 4);
    Operations operator = shop.operator();
    String start = operator.changes(null, null, null, 1).cursor();
    Instant before = Instant.now().minusMillis(1);
    send(node, new Target.Key("a:b", "k\n%"));
    send(node, new Target.Tag("tenant:1"));
    send(node, new Target.Tag("tenant:1"));
    operator.invalidate(List.of(new Target.Cache("flags")));

    Changes since = operator.changes(null, null, start, 10);
    assertThat(since.missed()).isFalse();
    assertThat(since.changes())
        .allSatisfy(change -> assertThat(change.time()).isBetween(before, Instant.now()))
        .extracting(
            it ->
                it.node().replaceFirst("@.+:\\d+$", "") + "|" + text(it) + "|" + it.shards().size())
        .containsExactlyInAnyOrder(
            "pod 1%\n|KEY a:b k\n%|1",
            "pod 1%\n|TAG null tenant:1|4",
            "pod 1%\n|TAG null tenant:1|4",
            "operator|CACHE flags null|4");
    assertThat(since.changes()).extracting(Change::time).isSorted();
    assertThat(operator.changes(null, null, since.cursor(), 10))
        .isEqualTo(new Changes(List.of(), since.cursor(), false));
  }

  @Test
  void findsOneKeysChangesManyPagesBack() {
    TieredCaches node = shop.node("a", 1);
    Operations operations = Operations.of(node);
    String start = operations.changes(null, null, null, 1).cursor();
    send(node, new Target.Key("flags", "acme"));
    send(node, new Target.Cache("flags"));
    send(node, new Target.Tag("other"));
    IntStream.range(0, 600).forEach(i -> send(node, new Target.Key("flags", "k" + i)));

    assertThat(operations.changes("flags", "acme", null, 2).changes())
        .extracting(ChangesTest::text)
        .containsExactly("KEY flags acme", "CACHE flags null");
    Changes all = operations.changes(null, null, start, 603);
    assertThat(all.missed()).isFalse();
    assertThat(all.changes().subList(3, 603))
        .extracting(Change::name)
        .isEqualTo(IntStream.range(0, 600).mapToObj(i -> "k" + i).toList());
    assertThat(operations.changes(null, null, start, 602).missed()).isTrue();
  }

  @Test
  void saysWhenRedisHasTrimmedOrLostChanges() {
    TieredCaches node = shop.node("a", 1);
    Operations operator = shop.operator();
    String start = operator.changes(null, null, null, 1).cursor();
    IntStream.range(0, 5).forEach(i -> send(node, new Target.Key("flags", "k" + i)));
    shop.redis.call("LTRIM", Shop.key(0, "log"), "-2", "-1");

    Changes trimmed = operator.changes(null, null, start, 10);
    assertThat(trimmed.missed()).isTrue();
    assertThat(trimmed.changes()).extracting(Change::name).containsExactly("k3", "k4");

    shop.redis.call("FLUSHALL");
    send(node, new Target.Key("flags", "anew"));
    for (String cursor : List.of(start, trimmed.cursor())) {
      Changes lost = operator.changes(null, null, cursor, 10);
      assertThat(lost.missed()).isTrue();
      assertThat(lost.changes())
          .extracting(ChangesTest::text)
          .containsExactly("RESET null null", "KEY flags anew");
      assertThat(operator.changes(null, null, lost.cursor(), 10).missed()).isFalse();
    }
  }

  @Test
  void readsRecordsWithNoAuthorAndRecordsOfNoNode() {
    String header = "1-0123456789abcdef 2 1111111111111111 2222222222222222 3333333333333333";
    shop.redis.call("SET", Shop.key(0, "head"), header);
    shop.redis.call("RPUSH", Shop.key(0, "log"), "junk", header + "\ne:flags:5%\nr:flags:b\nz:new");

    assertThat(shop.operator().changes(null, null, null, 10).changes())
        .allMatch(change -> change.time() == null && change.node() == null)
        .extracting(ChangesTest::text)
        .containsExactly(
            "OTHER null a record that no node wrote",
            "KEY flags 5%",
            "REFRESH flags b",
            "OTHER null z:new");
  }

  @Test
  void refusesABadQuery() {
    Operations operations = Operations.of(shop.node("a", 1));
    assertThatIllegalArgumentException().isThrownBy(() -> operations.changes(null, null, null, 0));
    assertThatIllegalArgumentException().isThrownBy(() -> operations.changes(null, "k", null, 1));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> operations.changes(null, null, "1-a.2-b", 1));
  }

  private static void send(TieredCaches node, Target target) {
    assertThat(node.invalidate(List.of(target)).isAcknowledged()).isTrue();
  }

  private static String text(Change change) {
    return change.kind() + " " + change.cache() + " " + change.name();
  }
}
