package io.l1l2.it.promises;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig;
import io.l1l2.it.Rig.TestNode;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** P8: two releases, with classes of the same names, share a cache during a rolling deployment. */
class NoMisreadTest extends Scenario {
  /** Each type has a method of its name that makes the value for a revision of the source. */
  private static final String FIRST =
      """
      public class Model {
        public record Added(String revision, String name) {}
        public static Added Added(String r) { return new Added(r, "Ada"); }

        public record Renamed(String revision, String first, String last) {}
        public static Renamed Renamed(String r) { return new Renamed(r, "Ada", "Lovelace"); }

        public record Retyped(String revision, int seconds) {}
        public static Retyped Retyped(String r) { return new Retyped(r, 2); }

        public enum Plan { FREE, PAID }
        public record Reordered(String revision, Plan plan) {}
        public static Reordered Reordered(String r) { return new Reordered(r, Plan.PAID); }

        public record Size(int height, int width) {}
        public record Nested(String revision, java.util.List<Size> sizes) {}
        public static Nested Nested(String r) { return new Nested(r, java.util.List.of(new Size(1, 2))); }

        public record Same(String revision) {}
        public static Same Same(String r) { return new Same(r); }
      }
      """;

  private static final String SECOND =
      FIRST
          .replace("String name)", "String name, int age)")
          .replace("(r, \"Ada\")", "(r, \"Ada\", 36)")
          .replace("String first, String last", "String family, String given")
          .replace("\"Ada\", \"Lovelace\"", "\"Lovelace\", \"Ada\"")
          .replace("int seconds", "long millis")
          .replace("(r, 2)", "(r, 2000)")
          .replace("FREE, PAID", "PAID, FREE")
          .replace("int height, int width", "int across, int down")
          .replace("Size(1, 2)", "Size(2, 1)");

  private static URLClassLoader first;
  private static URLClassLoader second;

  @BeforeAll
  static void compileReleases(@TempDir Path directory) throws IOException {
    first = compile(directory.resolve("first"), FIRST);
    second = compile(directory.resolve("second"), SECOND);
  }

  @AfterAll
  static void closeReleases() throws IOException {
    first.close();
    second.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Added", "Renamed", "Retyped", "Reordered", "Nested"})
  void eachReleaseReadsItsOwnValueAndInvalidatesTheOthers(String type) throws Exception {
    Release a = new Release(first, type);
    Release b = new Release(second, type);
    a.writeThenReadOn(b, "1");
    b.writeThenReadOn(a, "2");
    a.writeThenReadOn(b, "3");
    // Neither release pushes the other's value out: a cold node of each finds its own.
    for (ClassLoader classes : List.of(first, second)) {
      Release cold = new Release(classes, type);
      eventually().until(() -> cold.value("3").equals(cold.cache.getIfPresent(KEY)));
      assertThat(cold.cache.stats().decodeFailures()).isZero();
    }
  }

  @Test
  void anUnchangedClassIsSharedBetweenReleases() throws Exception {
    new Release(first, "Same").writeThenReadOn(new Release(second, "Same"), "1");
    assertThat(rig.source.loads()).isZero();
  }

  private final class Release {
    final TestNode node = node();
    final Method factory;
    final TieredCache<String, Object> cache;

    @SuppressWarnings("unchecked") // The class exists only at run time.
    Release(ClassLoader classes, String type) throws ReflectiveOperationException {
      factory = classes.loadClass("Model").getMethod(type, String.class);
      cache =
          node.caches()
              .define(Rig.CACHE, String.class, (Class<Object>) factory.getReturnType())
              .build(key -> value(rig.source.load(key)));
    }

    Object value(String revision) throws ReflectiveOperationException {
      return factory.invoke(null, revision);
    }

    void writeThenReadOn(Release reader, String revision) throws ReflectiveOperationException {
      rig.source.set(KEY, revision);
      cache.put(KEY, value(revision));
      confirm(reader.node);
      assertThat(reader.cache.get(KEY)).isEqualTo(reader.value(revision));
      assertThat(cache.get(KEY)).isEqualTo(value(revision));
    }
  }

  private static URLClassLoader compile(Path directory, String source) throws IOException {
    Path file = Files.writeString(Files.createDirectory(directory).resolve("Model.java"), source);
    int exit =
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, null, "-proc:none", "-cp", directory.toString(), file.toString());
    assertThat(exit).isZero();
    return new URLClassLoader(new URL[] {directory.toUri().toURL()});
  }
}
