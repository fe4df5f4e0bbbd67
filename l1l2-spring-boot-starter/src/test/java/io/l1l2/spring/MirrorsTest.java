package io.l1l2.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.l1l2.cache.TieredCaches;
import io.l1l2.spring.RollOutTest.Rows;
import io.l1l2.testkit.RedisServer;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.context.ApplicationContext;

class MirrorsTest {
  private static final String PATIENT = "l1l2.redis-timeout=10s";

  @AutoClose private final Apps apps = new Apps();
  private final AtomicInteger row = new AtomicInteger();

  @Test
  void anEvictionReachesAnotherNamespaceAndAnotherRedis() {
    try (RedisServer far = RedisServer.start();
        Apps region = new Apps()) {
      String renamed = apps.namespace + "-2";
      List<Rows> readers =
          List.of(
              rows(region.start(Rows.class, "l1l2.namespace=" + renamed, "l1l2.shards=4", PATIENT)),
              rows(
                  region.start(
                      Rows.class,
                      "l1l2.namespace=" + apps.namespace,
                      "spring.data.redis.port=" + far.port(),
                      PATIENT)));
      Rows writer =
          rows(
              region.start(
                  Rows.class,
                  "l1l2.namespace=" + apps.namespace,
                  "l1l2.mirrors[0].namespace=" + renamed,
                  "l1l2.mirrors[0].shards=4",
                  "l1l2.mirrors[1].url=" + far.uri()));
      assertThat(readers).map(rows -> rows.read(row)).containsOnly(0);
      row.incrementAndGet();
      assertThat(readers).map(rows -> rows.read(row)).containsOnly(0);

      int changed = writer.change(row);

      Apps.soon().until(() -> readers.stream().allMatch(rows -> rows.read(row) == changed));
    }
  }

  @Test
  void aBadSettingIsNamedWithoutItsPassword() {
    assertThatThrownBy(() -> apps.start(Rows.class, "l1l2.mirrors[0].url=http://:secret@127.0.0.1"))
        .rootCause()
        .hasMessageContaining("l1l2.mirrors[0].url")
        .hasMessageNotContaining("secret");
  }

  @Test
  void aLocalOnlyProfileNeedNotRemoveTheMirrors() {
    var app = apps.start(Rows.class, "l1l2.local-only=true", "l1l2.mirrors[0].namespace=other");

    assertThat(app.getBean(TieredCaches.class).invalidateTag("any").isAcknowledged()).isTrue();
  }

  private static Rows rows(ApplicationContext app) {
    return app.getBean(Rows.class);
  }
}
