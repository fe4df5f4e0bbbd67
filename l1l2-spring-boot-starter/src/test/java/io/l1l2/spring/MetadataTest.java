package io.l1l2.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.CachePolicy;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.TieredCachesBuilder;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/** What an IDE shows as each setting's default is what applies without the setting. */
class MetadataTest {
  /** No value stands for their default, which is "off" or depends on the machine or on Redis. */
  private static final Set<String> IN_WORDS =
      Set.of(
          "l1l2.node-name",
          "l1l2.shards",
          "l1l2.mirrors",
          "l1l2.local-maximum-bytes",
          "l1l2.snapshot-directory",
          "l1l2.defaults.max-loads-per-second",
          "l1l2.defaults.stale-if-error",
          "l1l2.defaults.last-known-good",
          "l1l2.defaults.codec");

  private static final Map<Object, Map<?, ?>> METADATA = read();

  private record Effect(TieredCachesBuilder node, CachePolicy cache, List<?> classes) {}

  static Stream<String> settings() {
    return Stream.concat(
            namesOf(L1l2Properties.class, "l1l2."), namesOf(CacheSettings.class, "l1l2.defaults."))
        .filter(name -> !Set.of("l1l2.defaults", "l1l2.caches").contains(name));
  }

  @ParameterizedTest
  @MethodSource("settings")
  void hasItsDefault(String setting) {
    Map<?, ?> metadata = METADATA.get(setting);
    Object value = metadata.get("defaultValue");
    if (IN_WORDS.contains(setting)) {
      assertThat(value).isNull();
      assertThat((String) metadata.get("description")).contains("Default");
    } else {
      assertThat(value).isNotNull();
      assertThat(effectOf(Map.of(setting, value)))
          .usingRecursiveComparison()
          .ignoringFields("node.meters", "node.observations")
          .isEqualTo(effectOf(Map.of()));
    }
  }

  private static Effect effectOf(Map<String, Object> settings) {
    L1l2Properties properties =
        new Binder(new MapConfigurationPropertySource(settings))
            .bindOrCreate("l1l2", L1l2Properties.class);
    var spring = SpringCacheSettings.of(new StandardEnvironment());
    TieredCachesBuilder node = TieredCaches.builder();
    spring.applyTo(node);
    properties.applyTo(node);
    if (properties.localOnly()) {
      node.localOnly();
    }
    try (TieredCaches trial = TieredCaches.builder().localOnly().build()) {
      var cache = trial.define("any", String.class, String.class);
      spring.applyTo(cache);
      return new Effect(
          node,
          properties.configure("any", cache).build().policy(),
          List.of(properties.defaults().types(), properties.defaults().allowedPackages()));
    }
  }

  private static Stream<String> namesOf(Class<?> settings, String prefix) {
    return Stream.of(settings.getRecordComponents())
        .map(RecordComponent::getName)
        .map(name -> prefix + name.replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT));
  }

  private static Map<Object, Map<?, ?>> read() {
    Map<Object, Map<?, ?>> byName = new HashMap<>();
    try {
      for (Resource file :
          new PathMatchingResourcePatternResolver()
              .getResources("classpath*:META-INF/spring-configuration-metadata.json")) {
        var all = JsonParserFactory.getJsonParser().parseMap(file.getContentAsString(UTF_8));
        for (Object entry : (List<?>) all.getOrDefault("properties", List.of())) {
          Map<?, ?> setting = (Map<?, ?>) entry;
          byName.put(setting.get("name"), setting);
        }
      }
    } catch (IOException e) {
      throw new AssertionError(e);
    }
    return byName;
  }
}
