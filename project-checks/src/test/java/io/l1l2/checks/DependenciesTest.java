package io.l1l2.checks;

import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.l1l2.bus.NodeClock;
import io.l1l2.cache.CacheDefinition;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.TieredCachesBuilder;
import io.l1l2.cache.internal.node.EngineAccess;
import io.l1l2.cache.internal.node.FleetAccess;
import io.l1l2.cache.internal.node.RelayAccess;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The direction of dependencies among the shipped classes. The root pom checks their scopes. */
class DependenciesTest {
  private static final String ENGINE = "io.l1l2.cache";

  /** The engine's internal packages. Each may use only those before it. */
  private static final List<String> LAYERS =
      List.of(
          "names",
          "the API",
          "concurrent",
          "model",
          "metrics",
          "values",
          "keys",
          "l2",
          "l1",
          "lastgood",
          "read",
          "write",
          "background",
          "fleet",
          "mirror",
          "node");

  private static final Set<String> BUILDERS =
      Set.of(
          TieredCaches.class.getName(),
          TieredCachesBuilder.class.getName(),
          CacheDefinition.class.getName(),
          FleetAccess.class.getName(),
          RelayAccess.class.getName());

  private static JavaClasses shipped;

  @BeforeAll
  static void importClasses() throws IOException {
    shipped =
        new ClassFileImporter()
            .importPaths(
                ShippedModules.folders().stream()
                    .map(module -> module.resolve("target/classes"))
                    .toList());
  }

  @Test
  void modulesDependOnlyDownwards() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .ensureAllClassesAreContainedInArchitecture()
        .layer("serialization")
        .definedBy("io.l1l2.serialization..")
        .layer("bus")
        .definedBy("io.l1l2.bus..")
        .layer("engine")
        .definedBy("io.l1l2.cache..")
        .layer("jdbc")
        .definedBy("io.l1l2.jdbc..")
        .layer("write-behind")
        .definedBy("io.l1l2.writebehind..")
        .layer("openfeature")
        .definedBy("io.l1l2.openfeature..")
        .layer("operations")
        .definedBy("io.l1l2.operations..")
        .layer("cli")
        .definedBy("io.l1l2.cli..")
        .layer("starter")
        .definedBy("io.l1l2.spring..")
        .whereLayer("serialization")
        .mayNotAccessAnyLayer()
        .whereLayer("bus")
        .mayNotAccessAnyLayer()
        .whereLayer("jdbc")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("write-behind")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("openfeature")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("operations")
        .mayOnlyBeAccessedByLayers("cli", "starter")
        .whereLayer("cli")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("starter")
        .mayNotBeAccessedByAnyLayer()
        .check(shipped);
  }

  @Test
  void onlyWriteBehindUsesEngineAccess() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.l1l2.writebehind..")
        .and()
        .doNotBelongToAnyOf(EngineAccess.class)
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(EngineAccess.class)
        .check(shipped);
  }

  @Test
  void theEnginesLayersDependOnlyDownwards() {
    for (JavaClass origin : shipped.that(resideInAPackage(ENGINE + ".."))) {
      assertThat(origin.getDirectDependenciesFromSelf())
          .filteredOn(dependency -> dependency.getTargetClass().getPackageName().startsWith(ENGINE))
          .allSatisfy(
              dependency ->
                  assertThat(layerOf(dependency.getTargetClass()))
                      .as(dependency.getDescription())
                      .isLessThanOrEqualTo(layerOf(origin)));
    }
  }

  /** The types that build a node and its caches, or open one, are above everything. */
  private static int layerOf(JavaClass type) {
    if (BUILDERS.contains(fileOf(type))) {
      return LAYERS.size();
    } else if (type.getPackageName().equals(ENGINE)) {
      return LAYERS.indexOf("the API");
    }
    String layer = type.getPackageName().substring((ENGINE + ".internal.").length());
    assertThat(LAYERS).contains(layer);
    return LAYERS.indexOf(layer);
  }

  /** A class and those nested in it count as one. */
  @Test
  void noCycleAmongInternalClassesIsLongerThanAPair() {
    Map<String, Set<String>> uses = new TreeMap<>();
    for (JavaClass type : shipped.that(resideInAnyPackage(ENGINE + ".internal..", "io.l1l2.bus"))) {
      Set<String> used = uses.computeIfAbsent(fileOf(type), file -> new HashSet<>());
      type.getDirectDependenciesFromSelf()
          .forEach(dependency -> used.add(fileOf(dependency.getTargetClass())));
    }
    assertThat(uses).hasSizeGreaterThan(100);
    Map<String, Set<String>> reaches = new HashMap<>();
    uses.keySet().forEach(file -> reaches.put(file, reachableFrom(file, uses)));

    reaches.forEach(
        (file, reached) ->
            assertThat(reached.stream().filter(other -> reaches.get(other).contains(file)))
                .as("the cycle through %s", file)
                .hasSizeLessThanOrEqualTo(2));
  }

  private static Set<String> reachableFrom(String start, Map<String, Set<String>> uses) {
    Set<String> reached = new TreeSet<>();
    Deque<String> pending = new ArrayDeque<>(List.of(start));
    while (!pending.isEmpty()) {
      String next = pending.pop();
      if (uses.containsKey(next) && reached.add(next)) {
        pending.addAll(uses.get(next));
      }
    }
    return reached;
  }

  private static String fileOf(JavaClass type) {
    return type.getBaseComponentType().getName().split("\\$", 2)[0];
  }

  @Test
  void onlyTheNodesClockReadsTheTime() {
    noClasses()
        .that()
        .resideInAnyPackage(ENGINE + "..", "io.l1l2.bus")
        .and()
        .doNotBelongToAnyOf(NodeClock.class)
        .should()
        .accessTargetWhere(target(name("nanoTime")))
        .check(shipped);
  }
}
