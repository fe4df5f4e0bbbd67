package io.l1l2.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.l1l2.bus.RedisUri;
import io.l1l2.cache.TieredCaches;
import io.l1l2.testkit.FaultProxy;
import io.l1l2.testkit.RedisCluster;
import io.l1l2.testkit.RedisSentinel;
import io.l1l2.testkit.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.UrlResource;
import org.springframework.data.redis.cache.RedisCacheConfiguration;

class SettingsTest {
  @AutoClose private final Apps apps = new Apps();

  static class Users {
    @Cacheable("users")
    public String find(long id) {
      return "user " + id;
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "l1l2.hartbeat=1s | l1l2.hartbeat",
        "l1l2.caches.users.tll=1m | l1l2.caches.users.tll",
        "l1l2.caches.usres.ttl=1m | l1l2.caches.usres: no cache has this name. Did you mean 'users'",
        "l1l2.caches.user.ttl=1m | Did you mean 'users'",
        "l1l2.defaults.ttl=soon | l1l2.defaults.ttl",
        "l1l2.caches.later.ttl=-1s | l1l2.caches.later.ttl",
        "l1l2.shards=12 | l1l2.shards",
        "l1l2.heartbeat=5s | l1l2.defaults.local-ttl",
        "l1l2.caches.later.stale-if-error=1m | l1l2.caches.later': the greatest age of staleIfError",
        "l1l2.caches.users.types=no.Such | l1l2.caches.users.types",
        "l1l2.caches.users.types=java.lang.Thread | l1l2.caches.users.types",
        "l1l2.defaults.absent-ttl=1m spring.cache.redis.cache-null-values=false | l1l2.defaults.absent-ttl",
        "spring.data.redis.sentinel.master=main | spring.data.redis.sentinel: it needs both",
        "spring.data.redis.url=http://127.0.0.1 | spring.data.redis.url"
      })
  void aMistakeStopsTheStartAndIsNamed(String settings, String named) {
    assertThatThrownBy(() -> apps.start(Users.class, settings.split(" ", -1)))
        .hasStackTraceContaining(named);
  }

  @Test
  void theMostSpecificSettingWins() {
    var app =
        apps.start(
            Users.class,
            "l1l2.local-only=true",
            "spring.config.import=classpath:caches.yaml",
            "spring.cache.redis.time-to-live=0");
    assertThat(Apps.engine(app, "other").policy().ttl()).hasDays(3650);
    assertThat(Apps.engine(app, "other").policy().localMaximumSize()).isEqualTo(500);
    assertThat(Apps.engine(app, "users").policy().ttl()).hasMinutes(2);
    assertThat(Apps.engine(app, "users").policy().localMaximumSize()).isEqualTo(500);
    assertThat(Apps.engine(app, "tenantConfig").policy().maxValueBytes()).isEqualTo(1 << 20);
    assertThat(Apps.engine(app, "a:b").policy().ttl()).hasSeconds(3);

    var definition = app.getBean(TieredCaches.class).define("flags", String.class, String.class);
    assertThat(
            app.getBean(L1l2Properties.class).configure("flags", definition).build().policy().ttl())
        .hasHours(1);
  }

  @Test
  void anotherCacheTypeIsLeftToBoot() {
    var app =
        apps.start(
            List.of(MigrationTest.Application.class, Users.class),
            "spring.cache.type=none",
            "spring.main.lazy-initialization=true");
    assertThat(app.getBean(CacheManager.class).getClass().getSimpleName())
        .isEqualTo("NoOpCacheManager");
  }

  @Test
  void theIdeKnowsTheSettings() throws IOException {
    String metadata = "";
    for (var url :
        Collections.list(
            getClass()
                .getClassLoader()
                .getResources("META-INF/spring-configuration-metadata.json"))) {
      if (url.toString().contains("l1l2-spring-boot-starter")) {
        metadata = new UrlResource(url).getContentAsString(UTF_8);
      }
    }
    assertThat(metadata)
        .contains("\"l1l2.defaults.local-ttl\"", "\"l1l2.caches\"", "How long L1 is trusted");
  }

  @Test
  void connectsWithAPasswordAndADatabase() {
    try (var redis = RedisServer.start()) {
      redis.call("ACL", "SETUSER", "app", "on", ">p@ss:/%41", "~*", "&*", "+@all");
      String port = "spring.data.redis.port=" + redis.port();
      assertShared(
          apps.start(
              Users.class,
              port,
              "spring.data.redis.username=app",
              "spring.data.redis.password=p@ss:/%41",
              "spring.data.redis.database=3"),
          apps.start(
              Users.class,
              "spring.data.redis.url=redis://app:p%40ss%3A%2F%2541@127.0.0.1:"
                  + redis.port()
                  + "/3"));
      assertThat(redis.text("CLIENT", "LIST")).contains("user=app");
      assertThat(redis.info()).containsKey("db3").doesNotContainKey("db0");
      apps.close();
    }
  }

  @Test
  void connectsWithAnSslBundle() {
    try (var redis = RedisServer.startTls()) {
      String[] settings = {
        "spring.data.redis.port=" + redis.port(),
        "spring.data.redis.ssl.bundle=redis",
        "spring.ssl.bundle.pem.redis.truststore.certificate=file:" + redis.certificate().pem()
      };
      assertShared(apps.start(Users.class, settings), apps.start(Users.class, settings));
      apps.close();
    }
  }

  @Test
  void connectsToSentinel() {
    try (var redis = RedisSentinel.start()) {
      String[] settings = {
        "spring.data.redis.sentinel.master=" + RedisSentinel.MASTER_NAME,
        "spring.data.redis.sentinel.nodes=" + addresses(redis.sentinels()),
        "spring.data.redis.sentinel.username=app",
        "spring.data.redis.sentinel.password=secret"
      };
      RedisServer master = redis.master();
      for (RedisServer sentinel : redis.sentinels()) {
        sentinel.call("ACL", "SETUSER", "app", "on", ">secret", "&*", "+@all");
        sentinel.call("ACL", "SETUSER", "default", "off");
      }
      assertShared(apps.start(Users.class, settings), apps.start(Users.class, settings));
      assertThat(master.strings("KEYS", "*:e:users:#1")).hasSize(1);
      apps.close();
    }
  }

  @Test
  void connectsToACluster() {
    try (var redis = RedisCluster.start()) {
      String nodes = "spring.data.redis.cluster.nodes=" + addresses(redis.masters());
      assertShared(apps.start(Users.class, nodes), apps.start(Users.class, nodes));
      assertThat(redis.masters()).allMatch(master -> master.number("DBSIZE") > 0);
      apps.close();
    }
  }

  @Test
  void startsBeforeRedis() {
    try (var proxy = FaultProxy.to(Apps.REDIS.port())) {
      proxy.refuse();
      var early = apps.start(Users.class, "spring.data.redis.port=" + proxy.port());
      assertThat(early.getBean(Users.class).find(2)).isEqualTo("user 2");
      proxy.accept();
      Apps.soon().until(() -> early.getBean(TieredCaches.class).stats().shardsDown() == 0);
      assertShared(early, apps.start(Users.class));
      apps.close();
    }
  }

  static class JavaSettings {
    @Bean
    RedisCacheConfiguration shortLived() {
      return RedisCacheConfiguration.defaultCacheConfig().entryTtl(Duration.ofSeconds(1));
    }
  }

  @Test
  void aSettingInJavaIsNotPassedOver() {
    assertThatThrownBy(() -> apps.start(JavaSettings.class, "l1l2.local-only=true"))
        .hasMessageContaining("Bean 'shortLived' configures Spring's RedisCacheManager");
  }

  static class OwnClient {
    @Bean(destroyMethod = "shutdown")
    RedissonClient redisson() {
      return Redisson.create(RedisUri.toConfig(Apps.REDIS.uri()));
    }
  }

  @Test
  void prefersTheApplicationsClientAndKeepsNamespacesApart() {
    var borrowing =
        apps.start(
            List.of(Apps.Starter.class, OwnClient.class, Users.class),
            "spring.data.redis.url=unused://");
    assertShared(borrowing, apps.start(Users.class));
    assertThat(Apps.cache(apps.start(Users.class, "l1l2.namespace=apart"), "users").get(1L))
        .isNull();
  }

  private static void assertShared(ApplicationContext writer, ApplicationContext reader) {
    Apps.cache(writer, "users").put(1L, "shared");
    assertThat(Apps.awaitCached(reader, "users", 1L)).isEqualTo("shared");
  }

  private static String addresses(List<RedisServer> servers) {
    return servers.stream()
        .map(server -> "127.0.0.1:" + server.port())
        .collect(Collectors.joining(","));
  }
}
