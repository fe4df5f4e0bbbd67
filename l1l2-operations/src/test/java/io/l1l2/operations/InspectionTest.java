package io.l1l2.operations;

import static io.l1l2.operations.Shop.PATIENCE;
import static io.l1l2.operations.Shop.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.l1l2.bus.RedisUri;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.operations.Inspection.Claim;
import io.l1l2.operations.Inspection.Input;
import io.l1l2.operations.Inspection.OnNode;
import io.l1l2.operations.Inspection.Standing;
import io.l1l2.operations.Inspection.State;
import io.l1l2.operations.Inspection.Value;
import io.l1l2.testkit.FaultProxy;
import io.l1l2.testkit.ServiceRule;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.redisson.config.Config;
import org.redisson.config.NameMapper;

class InspectionTest {
  @AutoClose private final Shop shop = new Shop();
  private final AtomicInteger loads = new AtomicInteger();

  @Test
  void showsRedisBesideEachNodeAndLoadsNothing() {
    var onA = flags(shop.node("a", 4));
    var onB = flags(shop.node("b", 4));
    shop.node("c", 4);
    Operations operator = shop.operator();
    onA.get("acme");

    Value value = stored(operator, "flags", "acme");
    assertThat(value.standing()).isEqualTo(Standing.VALID);
    assertThat(value.age().plus(value.expiresIn()))
        .isBetween(Duration.ofMinutes(50), Duration.ofMinutes(60));
    assertThat(value.bytes()).isPositive();
    Inspection found = operator.inspect("flags", "acme", PATIENCE);
    assertThat(found.nodes())
        .extracting(it -> it.node().name() + " " + it.state())
        .containsExactly("a CURRENT", "b EMPTY", "c UNDEFINED");
    assertThat(found.nodes().get(0).entry().version()).isEqualTo(value.version());
    assertThat(found.nodes().get(0).entry().sameAsRedis()).isTrue();
    assertThat(found.nodes().get(1).entry()).isNull();
    assertThat(found.toString()).doesNotContain("secret");
    assertThat(operator.inspect("flags", "unread", PATIENCE).redis().claims()).isEmpty();
    assertThat(loads).hasValue(1);
    assertThat(onB.stats().misses()).isZero();

    shop.redis.call("DEL", Shop.key(found.redis().shard(), "e:flags:acme"));
    OnNode leftBehind = operator.inspect("flags", "acme", PATIENCE).nodes().get(0);
    assertThat(leftBehind.state()).isEqualTo(State.CURRENT);
    assertThat(leftBehind.entry().sameAsRedis()).isFalse();
  }

  @Test
  void tellsWhetherAValueStillCounts() {
    TieredCaches node = shop.node("a", 4);
    Operations operations = Operations.of(node);
    var plans =
        node.define("pl:ans", String.class, String.class)
            .tags(key -> List.of("tenant:" + key))
            .build(key -> "gold");
    var prices = node.define("prices", String.class, String.class).build(plans::get);
    var flags = flags(node);
    plans.get("50%");
    Value plan = stored(operations, "pl:ans", "50%");
    prices.get("50%");
    flags.get("absent");

    assertThat(plan.standing()).isEqualTo(Standing.DEPENDS_ON_TAGS);
    Value price = stored(operations, "prices", "50%");
    assertThat(price.standing()).isEqualTo(Standing.VALID);
    assertThat(price.bytes()).isEqualTo(plan.bytes());
    assertThat(price.inputs())
        .containsExactly(new Input("pl:ans", "50%", plan.version()))
        .isEqualTo(operations.inspect("prices", "50%", PATIENCE).nodes().get(0).entry().inputs());
    assertThat(stored(operations, "flags", "absent").absent()).isTrue();

    node.invalidateTag("tenant:50%");
    flags.clear();
    assertThat(stored(operations, "prices", "50%").standing()).isEqualTo(Standing.VOID);
    assertThat(stored(operations, "flags", "absent").standing()).isEqualTo(Standing.VOID);
  }

  @Test
  void showsALoadThatIsUnderWay() {
    TieredCaches node = shop.node("a", 1);
    var during = new AtomicReference<Inspection>();
    node.define("flags", String.class, String.class)
        .build(
            key -> {
              during.set(Operations.of(node).inspect("flags", key, PATIENCE));
              return "on";
            })
        .get("acme");

    assertThat(during.get().redis().claims()).extracting(Claim::kind).containsExactly("lease");
    assertThat(during.get().nodes().get(0).loading()).isTrue();
  }

  @Test
  void lookingWritesNothingEvenWhereANodeWouldRepair() {
    shop.node("gone", 1).close();
    shop.redis.call("RPUSH", Shop.key(0, "e:flags:list"), "x");
    shop.redis.call("RPUSH", Shop.key(0, "g:flags"), "x");
    shop.redis.call("SET", Shop.key(0, "e:flags:short"), "Vabc 3 12:");
    long writes = shop.writes();

    try (Operations operator = shop.operator()) {
      assertThat(operator.inspect("flags", "list", PATIENCE).redis().foreignData()).isTrue();
      assertThat(operator.inspect("other", "none", PATIENCE).redis().foreignData()).isFalse();
      assertThat(operator.inspect("flags", "short", PATIENCE).redis().values()).isEmpty();
      assertThat(operator.nodes()).isEmpty();
      assertThat(operator.bypasses()).isEmpty();
      assertThat(operator.isInRedis("flags")).isFalse();
      assertThat(operator.changes(null, null, null, 10).changes()).hasSize(1);
      assertThat(operator.doctor()).isNotEmpty();
    }
    assertThat(shop.writes()).isEqualTo(writes);
  }

  @Test
  void lookingDoesNotReplaceALostLog() {
    shop.node("gone", 4).close();
    shop.redis.call("DEL", Shop.key(2, "head"));
    long writes = shop.writes();
    Operations operator = shop.operator();

    assertThatThrownBy(() -> operator.inspect("flags", "acme", PATIENCE))
        .isInstanceOf(NoSuchNamespaceException.class)
        .hasMessageContaining("shard 2");
    assertThat(operator.changes(null, null, null, 10).changes()).isNotEmpty();
    assertThat(shop.writes()).isEqualTo(writes);
  }

  @Test
  void findsKeysUnderAHashingPolicyAndANameMapper() {
    FaultProxy proxy = shop.closing(FaultProxy.to(shop.redis.port()));
    proxy.enforce(ServiceRule.scriptsInOneSlot(ServiceRule.Hashing.STANDARD));
    Config config =
        RedisUri.toConfig(proxy.uri())
            .setNameMapper(
                new NameMapper() {
                  @Override
                  public String map(String name) {
                    return "team:" + name;
                  }

                  @Override
                  public String unmap(String name) {
                    return name.substring("team:".length());
                  }
                });
    flags(shop.node(Shop.settings("a").redisson(config))).get("/users/{id}");

    Operations operator = shop.closing(Operations.connect(config, "shop", "operator"));
    assertThat(stored(operator, "flags", "/users/{id}").standing()).isEqualTo(Standing.VALID);
  }

  @Test
  void listsTheBypassOfACacheWhoseNameIsEscaped() {
    Operations operations = Operations.of(shop.node("a", 1));
    operations.bypass("a:{b} 5%", Duration.ofMinutes(1));
    assertThat(operations.bypasses()).containsOnlyKeys("a:{b} 5%");
  }

  private TieredCache<String, String> flags(TieredCaches node) {
    return node.define("flags", String.class, String.class)
        .ttl(Duration.ofHours(1))
        .build(key -> key.equals("absent") ? null : "secret " + loads.incrementAndGet());
  }

  /** Callers do not wait for their value to reach Redis. */
  private static Value stored(Operations operations, String cache, String key) {
    return soon()
        .until(() -> operations.inspect(cache, key, PATIENCE).redis().values(), it -> !it.isEmpty())
        .get(0);
  }
}
