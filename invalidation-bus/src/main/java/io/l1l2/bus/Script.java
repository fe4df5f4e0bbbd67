package io.l1l2.bus;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;

/**
 * A Lua script that serves batches of requests on top of {@code log.lua}.
 *
 * @param name what logs and metrics call it
 * @param body the text sent to Redis
 */
public record Script(String name, String body) {

  /**
   * Assembles {@code name.lua} from beside {@code owner}. Its first two lines (flags and name) stay
   * on top; the log fragment and the given fragments follow, then the rest.
   */
  public static Script load(Class<?> owner, String name, String... fragments) {
    String[] main = resource(owner, name).split("\n", 3);
    String body =
        String.join(
            "\n",
            main[0],
            main[1],
            withoutComments(resource(Script.class, "log") + String.join("", fragments) + main[2]));
    return new Script(name, body);
  }

  /** The text of {@code name.lua} beside {@code owner}. */
  public static String resource(Class<?> owner, String name) {
    try (InputStream in = owner.getResourceAsStream(name + ".lua")) {
      return new String(Objects.requireNonNull(in, name).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String withoutComments(String lua) {
    return lua.replaceAll("(?m)^ *--.*\n", "");
  }
}
