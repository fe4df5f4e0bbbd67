package io.l1l2.spring;

import io.l1l2.cache.NodeStats;
import io.l1l2.cache.TieredCaches;
import java.util.Map;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.cache.CacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Adds the {@code l1l2} health indicator and endpoint where Actuator is present. */
@AutoConfiguration(after = L1l2AutoConfiguration.class)
@ConditionalOnBean(TieredCaches.class)
public final class L1l2ActuatorAutoConfiguration {

  /** Actuator's aggregation passes over a status that it does not know, so readiness stays UP. */
  private static String status(NodeStats stats) {
    boolean isInTrouble =
        stats.shardsDown() > 0
            || stats.queuedInvalidations() > 0
            || stats.mirrorShardsDown() > 0
            || stats.mirrorQueuedInvalidations() > 0;
    return isInTrouble ? "DEGRADED" : "UP";
  }

  private static Map<String, Object> details(NodeStats stats) {
    return Map.of(
        "shardsDown", stats.shardsDown(),
        "queuedInvalidations", stats.queuedInvalidations(),
        "mirrorShardsDown", stats.mirrorShardsDown(),
        "mirrorQueuedInvalidations", stats.mirrorQueuedInvalidations(),
        "sinceConfirmed", stats.sinceConfirmed().toString());
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
  static class Endpoints {
    @Bean
    @ConditionalOnAvailableEndpoint
    L1l2Endpoint l1l2Endpoint(TieredCaches caches, ObjectProvider<CacheManager> managers) {
      // The application's own bean may be declared as any CacheManager.
      return new L1l2Endpoint(
          caches,
          managers.stream()
              .filter(TieredCacheManager.class::isInstance)
              .map(TieredCacheManager.class::cast)
              .findFirst()
              .orElse(null));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(
      org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator
          .class)
  static class Boot3Health {
    @Bean
    @ConditionalOnMissingBean(name = "l1l2HealthIndicator")
    @org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator(
        "l1l2")
    org.springframework.boot.actuate.health.HealthIndicator l1l2HealthIndicator(
        TieredCaches caches) {
      return () -> {
        NodeStats stats = caches.stats();
        return org.springframework.boot.actuate.health.Health.status(status(stats))
            .withDetails(details(stats))
            .build();
      };
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(org.springframework.boot.health.contributor.HealthIndicator.class)
  static class Boot4Health {
    @Bean
    @ConditionalOnMissingBean(name = "l1l2HealthIndicator")
    @org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator(
        "l1l2")
    org.springframework.boot.health.contributor.HealthIndicator l1l2HealthIndicator(
        TieredCaches caches) {
      return () -> {
        NodeStats stats = caches.stats();
        return org.springframework.boot.health.contributor.Health.status(status(stats))
            .withDetails(details(stats))
            .build();
      };
    }
  }
}
