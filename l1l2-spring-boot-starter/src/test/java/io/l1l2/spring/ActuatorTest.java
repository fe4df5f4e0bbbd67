package io.l1l2.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.testkit.FaultProxy;
import io.micrometer.observation.ObservationRegistry;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;

/** Actuator over HTTP, with all of Boot's auto-configuration. */
class ActuatorTest {
  @AutoClose private final Apps apps = new Apps();
  private final HttpClient http = HttpClient.newHttpClient();
  private String base;

  static class Prices {
    private final AtomicInteger reads = new AtomicInteger();

    @Cacheable("prices")
    public int of(long id) {
      return reads.incrementAndGet();
    }
  }

  @Test
  void reportsInvalidatesAndSurvivesALostRedis() throws Exception {
    try (var proxy = FaultProxy.to(Apps.REDIS.port())) {
      var app =
          start(
              "spring.data.redis.port=" + proxy.port(),
              "management.endpoints.web.exposure.include=health,metrics,l1l2",
              "l1l2.node-name=pod-1",
              "l1l2.caches.prices.ttl=7m");
      Prices prices = app.getBean(Prices.class);
      List<String> observed = observe(app);
      assertThat(prices.of(42)).isEqualTo(1);
      assertThat(observed).contains("l1l2.redis.call", "l1l2.source.call");
      observed.clear();
      IntStream.range(0, 5000).forEach(i -> prices.of(42));
      assertThat(observed).isEmpty();
      assertThat(Apps.cache(app, "other").get("k", () -> "v")).isEqualTo("v");
      assertThat(observed).containsOnlyOnce("l1l2.source.call");

      assertThat(call("GET", "metrics/cache.gets?tag=cache:prices")).startsWith("200");
      assertThat(call("GET", "l1l2"))
          .startsWith("200")
          .contains("\"ttl\":\"PT7M\"", "\"ttlJitter\":0.1", "shardsDown");
      Apps.soon()
          .until(
              () -> prices.of(42) == 1 && call("GET", "l1l2/prices").contains("\"key\":\"#42\""));
      assertThat(call("GET", "l1l2/nothing")).startsWith("404");
      assertThat(call("DELETE", "l1l2/prices?key=42")).isEqualTo("200 {\"acknowledged\":true}");
      assertThat(prices.of(42)).isEqualTo(2);
      assertThat(call("DELETE", "l1l2/prices")).startsWith("200");
      assertThat(prices.of(42)).isEqualTo(3);
      Apps.cache(app, "other").put(Thread.State.NEW, "v");
      assertThat(call("DELETE", "l1l2/other?key=NEW")).startsWith("200");
      assertThat(Apps.cache(app, "other").get(Thread.State.NEW)).isNull();
      assertThat(call("DELETE", "l1l2?tag=acme")).startsWith("200");
      assertThat(call("DELETE", "l1l2/nothing")).startsWith("400");
      assertThat(call("GET", "health/l1l2")).startsWith("200").contains("\"UP\"");

      proxy.refuse();
      proxy.cut();
      Apps.soon().until(() -> call("GET", "health/l1l2").contains("DEGRADED"));
      assertThat(call("GET", "health/l1l2")).startsWith("200");
      assertThat(call("GET", "health")).startsWith("200").doesNotContain("DOWN");
      assertThat(call("GET", "health/readiness")).startsWith("200").contains("\"UP\"");
      assertThat(prices.of(43)).isEqualTo(4);
      assertThat(call("GET", "l1l2/fleet/nodes")).startsWith("503").contains("did not answer");
      proxy.accept();
      Apps.soon().until(() -> call("GET", "health/l1l2").contains("\"UP\""));
      operatesTheFleet(prices);
      app.close();
    }
  }

  private void operatesTheFleet(Prices prices) throws Exception {
    assertThat(call("GET", "l1l2/fleet/nodes"))
        .startsWith("200")
        .contains("\"name\":\"pod-1\"", "\"overdue\":false");
    assertThat(call("GET", "l1l2/fleet/doctor")).startsWith("200").contains("\"eviction\"");
    assertThat(call("GET", "l1l2/fleet/other")).startsWith("404");

    int loaded = prices.of(7);
    Apps.soon().until(() -> call("GET", "l1l2/prices?key=%237").contains("\"sameAsRedis\":true"));
    assertThat(call("DELETE", "l1l2/prices?key=7&wait=soon")).startsWith("400");
    assertThat(prices.of(7)).isEqualTo(loaded);
    assertThat(call("DELETE", "l1l2/prices?key=7&wait=20s")).contains("\"complete\":true");
    assertThat(call("DELETE", "l1l2?tag=acme&wait=20s")).contains("\"complete\":true");
    assertThat(call("GET", "l1l2/fleet/changes?cache=prices&key=%237&last=2"))
        .contains("\"node\":\"pod-1\"", "\"name\":\"#7\"", "\"kind\":\"KEY\"", "\"time\":\"20");
    assertThat(call("GET", "l1l2/fleet/changes?after=nonsense")).startsWith("400");

    assertThat(bypass("nothing", "10m")).startsWith("400");
    assertThat(bypass("prices", "10m")).startsWith("200 {\"prices\":\"PT");
    Apps.soon().until(() -> Stream.generate(() -> prices.of(7)).limit(2).distinct().count() == 2);
    assertThat(call("GET", "l1l2/fleet/bypasses")).contains("prices");
    assertThat(bypass("prices", "off")).isEqualTo("200 {}");
    Apps.soon().until(() -> Stream.generate(() -> prices.of(7)).limit(2).distinct().count() == 1);
  }

  @Test
  void followsTheRulesForExposure() throws Exception {
    start("management.health.l1l2.enabled=false");
    assertThat(call("GET", "l1l2")).startsWith("404");
    assertThat(call("GET", "health")).startsWith("200").doesNotContain("\"l1l2\"");

    start(
        "management.endpoints.web.exposure.include=l1l2",
        "management.endpoint.l1l2.access=read-only");
    assertThat(call("GET", "l1l2/prices")).startsWith("200");
    assertThat(call("DELETE", "l1l2/prices")).startsWith("405");
    assertThat(call("GET", "l1l2/fleet/nodes")).startsWith("200");
    assertThat(bypass("prices", "10m")).startsWith("405");
  }

  private static List<String> observe(ApplicationContext app) {
    List<String> names = new CopyOnWriteArrayList<>();
    app.getBean(ObservationRegistry.class)
        .observationConfig()
        .observationPredicate((name, context) -> !name.startsWith("l1l2") || names.add(name));
    return names;
  }

  private ConfigurableApplicationContext start(String... settings) {
    Stream<String> web =
        Stream.of(
            "spring.main.web-application-type=servlet",
            "server.address=127.0.0.1",
            "server.port=0",
            "server.shutdown=immediate",
            "management.health.redis.enabled=false",
            "management.endpoint.health.show-details=always",
            "management.endpoint.health.probes.enabled=true");
    var app =
        apps.start(
            List.of(MigrationTest.Application.class, Prices.class),
            Stream.concat(web, Stream.of(settings)).toArray(String[]::new));
    base =
        "http://127.0.0.1:" + app.getEnvironment().getProperty("local.server.port") + "/actuator/";
    return app;
  }

  private String call(String method, String path) throws Exception {
    return send(
        HttpRequest.newBuilder(URI.create(base + path))
            .method(method, HttpRequest.BodyPublishers.noBody()));
  }

  private String bypass(String cache, String time) throws Exception {
    return send(
        HttpRequest.newBuilder(URI.create(base + "l1l2/" + cache))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString("{\"bypass\":\"" + time + "\"}")));
  }

  private String send(HttpRequest.Builder request) throws Exception {
    var response = http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    return response.statusCode() + " " + response.body();
  }
}
