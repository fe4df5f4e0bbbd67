package io.l1l2.checks;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.l1l2.cache.EngineAccess;
import java.io.IOException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The direction of dependencies among the shipped classes. The root pom checks their scopes. */
class DependenciesTest {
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
  void packagesHaveNoCycles() {
    slices().matching("io.l1l2.(**)").should().beFreeOfCycles().check(shipped);
  }
}
