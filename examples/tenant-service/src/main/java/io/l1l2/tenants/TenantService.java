package io.l1l2.tenants;

import io.l1l2.cache.TieredCaches;
import io.l1l2.jdbc.Outbox;
import io.l1l2.jdbc.OutboxRelay;
import javax.sql.DataSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Bean;

/**
 * Triggers put each change's invalidation in the outbox, so it is delivered even if the writer is
 * psql, or dies after its commit. The service's own writes also invalidate directly, so that an
 * instance reads its own write at once.
 */
@SpringBootApplication(proxyBeanMethods = false)
@EnableCaching
public class TenantService {
  public static void main(String[] arguments) {
    SpringApplication.run(TenantService.class, arguments);
  }

  /** Boot publishes its meters, and closes it before the caches and the pool. */
  @Bean
  OutboxRelay outboxRelay(TieredCaches caches, DataSource database) {
    return Outbox.of(caches.namespace()).startRelay(caches, database);
  }
}
