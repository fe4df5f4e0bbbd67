package io.l1l2.tenants;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.l1l2.testkit.PrometheusServer;
import java.time.Duration;
import java.util.List;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.web.client.RestClient;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Run by {@code scripts/test-monitoring}, which installs Prometheus. */
@Tag("soak")
class PrometheusTest {
  private static final String CONFIG =
      """
      global: {scrape_interval: 2s, evaluation_interval: 2s}
      rule_files: ['%s']
      scrape_configs:
        - job_name: tenant-service
          metrics_path: /actuator/prometheus
          static_configs: [{targets: ['127.0.0.1:%d', '127.0.0.1:%d']}]
      """;

  private final RestClient http = RestClient.create();
  private final ConditionFactory patiently =
      await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(500));

  @Test
  void everyQueryReturnsDataAndALostRedisRaisesItsAlert() throws Exception {
    List<String> queries = Monitoring.queries();
    try (var stack = new LocalStack("--l1l2.redis-timeout=2s");
        var prometheus =
            PrometheusServer.start(
                CONFIG.formatted(Monitoring.ALERTS, stack.a.port(), stack.b.port()))) {
      patiently.untilAsserted(
          () -> {
            FlagChanges.BY_SQL.flip(stack);
            stack.a.get("/tenants/acme");
            assertThat(queries).allMatch(query -> hasData(prometheus, query), "returns a number");
          });
      System.out.println(queries.size() + " queries returned data");

      String alert = "ALERTS{alertname='L1l2RedisUnreachable'}";
      patiently.until(() -> !hasData(prometheus, alert));
      stack.redis.kill();
      patiently.until(() -> hasData(prometheus, alert));
    }
  }

  /** A ratio of two idle rates is NaN, which does not count. */
  private boolean hasData(PrometheusServer prometheus, String query) {
    String reply =
        http.get()
            .uri(prometheus.url() + "/api/v1/query?query={query}", query)
            .retrieve()
            .body(String.class);
    JsonNode series = JsonMapper.shared().readTree(reply).at("/data/result");
    return series.valueStream().anyMatch(each -> each.at("/value/1").asString().matches("\\d.*"));
  }
}
