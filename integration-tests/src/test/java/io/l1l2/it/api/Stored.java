package io.l1l2.it.api;

import static io.l1l2.it.Rig.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.it.Rig;
import io.l1l2.testkit.RedisServer;

/** Looks at what the nodes have stored in Redis. */
final class Stored {
  private Stored() {}

  /** The Redis key of an entry of the rig's cache, once it holds a value and has no claims. */
  static String awaitEntry(RedisServer redis, String key) {
    String pattern = "l1l2:1:" + Rig.NAMESPACE + ":*:[ec]:" + Rig.CACHE + ":" + key;
    return eventually()
        .until(
            () -> redis.strings("KEYS", pattern),
            keys -> keys.size() == 1 && keys.get(0).contains("}:e:"))
        .get(0);
  }

  /** The label and body of an entry's only value. */
  static byte[] value(RedisServer redis, String entry) {
    return parts(redis, entry)[2].getBytes(ISO_8859_1);
  }

  static void setValue(RedisServer redis, String entry, String schema, byte[] value) {
    String text = "V" + schema + " " + value.length + " " + new String(value, ISO_8859_1);
    redis.callBinary(bytes("SET"), bytes(entry), text.getBytes(ISO_8859_1));
  }

  static String schema(RedisServer redis, String entry) {
    return parts(redis, entry)[0].substring(1);
  }

  private static String[] parts(RedisServer redis, String entry) {
    byte[] stored = (byte[]) redis.callBinary(bytes("GET"), bytes(entry));
    String[] parts = new String(stored, ISO_8859_1).split(" ", 3);
    assertThat(parts[2]).hasSize(Integer.parseInt(parts[1]));
    return parts;
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
