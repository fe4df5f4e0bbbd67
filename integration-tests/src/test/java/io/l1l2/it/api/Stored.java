package io.l1l2.it.api;

import static io.l1l2.it.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.l1l2.it.Rig;
import io.l1l2.testkit.RedisServer;
import java.util.List;

/** Looks at what the nodes have stored in Redis. */
final class Stored {
  private Stored() {}

  /** The Redis key of an entry of the rig's cache, once it holds a value and no lease. */
  static String awaitEntry(RedisServer redis, String key) {
    String pattern = "l1l2:1:" + Rig.NAMESPACE + ":*:e:" + Rig.CACHE + ":" + key;
    List<String> found =
        eventually().until(() -> redis.strings("KEYS", pattern), keys -> keys.size() == 1);
    eventually().until(() -> fieldKinds(redis, found.get(0)).equals(List.of('v')));
    return found.get(0);
  }

  /** The bytes of an entry's only field. */
  static byte[] value(RedisServer redis, String entry) {
    return (byte[]) redis.callBinary(bytes("HGET"), bytes(entry), bytes(field(redis, entry)));
  }

  static void setValue(RedisServer redis, String entry, String field, byte[] value) {
    redis.callBinary(bytes("HSET"), bytes(entry), bytes(field), value);
  }

  static String field(RedisServer redis, String entry) {
    return redis.strings("HKEYS", entry).get(0);
  }

  private static List<Character> fieldKinds(RedisServer redis, String entry) {
    return redis.strings("HKEYS", entry).stream().map(field -> field.charAt(0)).toList();
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
