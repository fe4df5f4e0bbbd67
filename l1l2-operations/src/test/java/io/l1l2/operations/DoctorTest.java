package io.l1l2.operations;

import static io.l1l2.operations.Finding.Status.FAIL;
import static io.l1l2.operations.Finding.Status.OK;
import static io.l1l2.operations.Finding.Status.UNKNOWN;
import static io.l1l2.operations.Finding.Status.WARN;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.TieredCaches;
import io.l1l2.testkit.FaultProxy;
import io.l1l2.testkit.ServiceRule;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DoctorTest {
  @AutoClose private final Shop shop = new Shop();

  @Test
  void judgesTheServersSettings() {
    Operations operator = shop.operator();
    assertThat(operator.doctor())
        .filteredOn(it -> it.status() != OK && !it.check().equals("latency"))
        .extracting(Finding::check)
        .containsExactly("namespace");
    assertThat(finding(operator, "version").detail()).matches("(Redis|Valkey) \\d+\\.\\d+.*");
    assertThat(shop.redis.number("DBSIZE")).isZero();

    shop.redis.call("CONFIG", "SET", "maxmemory", "100mb");
    for (String policy : List.of("allkeys-lru", "noeviction", "volatile-lfu")) {
      shop.redis.call("CONFIG", "SET", "maxmemory-policy", policy);
      assertThat(finding(operator, "eviction").status())
          .isEqualTo(policy.startsWith("volatile") ? OK : WARN);
    }
    shop.redis.call("SAVE");
    assertThat(finding(operator, "persistence").status()).isEqualTo(WARN);
    shop.redis.call("CONFIG", "SET", "min-replicas-to-write", "1");
    assertThat(finding(operator, "writes").detail()).contains("NOREPLICAS");
    assertThat(finding(operator, "writes").status()).isEqualTo(FAIL);
    assertThat(finding(operator, "replication").detail()).contains("is set");
  }

  @Test
  void namesTheRightsThatAreMissing() {
    shop.redis.call("ACL SETUSER ops on >pw ~l1l2:1:shop:* +@all -ltrim -info".split(" "));
    Operations operator = shop.operator(shop.redis.uri().replace("://", "://ops:pw@"));

    assertThat(finding(operator, "rights").status()).isEqualTo(FAIL);
    assertThat(finding(operator, "rights").detail()).contains("run ssubscribe, spublish, ltrim on");
    assertThat(finding(operator, "eviction").status()).isEqualTo(UNKNOWN);
    assertThat(finding(operator, "eviction").detail()).contains("+info");

    shop.redis.call("ACL", "SETUSER", "ops", "resetkeys", "~other:*");
    assertThat(finding(operator, "connection").status()).isEqualTo(FAIL);
    assertThat(finding(operator, "connection").detail()).contains("NOPERM");
  }

  @Test
  void failsAServerThatBarsTimeFromScripts() {
    FaultProxy proxy = shop.closing(FaultProxy.to(shop.redis.port()));
    proxy.enforce(ServiceRule.notInScripts("TIME"));
    assertThat(finding(shop.operator(proxy.uri()), "writes").status()).isEqualTo(FAIL);
  }

  @Test
  void failsAServerThatIsSlowerThanTheNodesTimeout() {
    FaultProxy proxy = shop.closing(FaultProxy.to(shop.redis.port()));
    TieredCaches node =
        shop.node(Shop.settings("a").redis(proxy.uri()).redisTimeout(Duration.ofMillis(50)));
    proxy.delayReplies(Duration.ofMillis(55));

    assertThat(finding(Operations.of(node), "latency").status()).isEqualTo(FAIL);
    proxy.heal();
  }

  private static Finding finding(Operations operations, String check) {
    return operations.doctor().stream()
        .filter(it -> it.check().equals(check))
        .findFirst()
        .orElseThrow();
  }
}
