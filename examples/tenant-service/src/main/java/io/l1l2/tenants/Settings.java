package io.l1l2.tenants;

import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.spring.L1l2Properties;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** A tenant's settings: its own, or else its plan's. Keys are "tenant/name", tagged by tenant. */
@Service
class Settings {
  record Setting(String value) {}

  private final JdbcClient database;
  private final TieredCaches caches;
  private final TieredCache<String, Setting> cache;

  Settings(JdbcClient database, TieredCaches caches, L1l2Properties properties) {
    this.database = database;
    this.caches = caches;
    cache =
        properties
            .configure("settings", caches.define("settings", String.class, Setting.class))
            .tags(key -> List.of(tag(tenantOf(key))))
            .build(this::load);
  }

  Optional<Setting> find(String tenant, String name) {
    return Optional.ofNullable(cache.get(key(tenant, name)));
  }

  void set(String tenant, String name, String value) {
    database
        .sql(
            """
            INSERT INTO tenant_settings VALUES (?, ?, ?)
            ON CONFLICT (tenant, name) DO UPDATE SET value = excluded.value
            """)
        .params(tenant, name, value)
        .update();
    cache.invalidate(key(tenant, name));
  }

  void invalidateAll(String tenant) {
    caches.invalidateTag(tag(tenant));
  }

  private @Nullable Setting load(String key) {
    return database
        .sql(
            """
            SELECT coalesce(own.value, inherited.value) AS value
            FROM tenants
            LEFT JOIN tenant_settings own ON own.tenant = tenants.id AND own.name = :name
            LEFT JOIN plan_settings inherited
              ON inherited.plan = tenants.plan AND inherited.name = :name
            WHERE tenants.id = :tenant AND coalesce(own.value, inherited.value) IS NOT NULL
            """)
        .param("tenant", tenantOf(key))
        .param("name", key.substring(key.indexOf('/') + 1))
        .query(Setting.class)
        .optional()
        .orElse(null);
  }

  private static String key(String tenant, String name) {
    return tenant + "/" + name;
  }

  private static String tenantOf(String key) {
    return key.split("/", 2)[0];
  }

  private static String tag(String tenant) {
    return "tenant:" + tenant;
  }
}
