package io.l1l2.spring;

import static java.util.Objects.requireNonNull;

import io.l1l2.cache.Target;
import io.l1l2.serialization.KeyCodec;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Maps Spring's keys, of any class, to the engine's, which must be recoverable from their text.
 *
 * <p>An engine key is a {@code String}, whose text is itself; a {@code Long}, for every kind of
 * whole number; or a {@link Spelled}. The text of the last two starts with {@code #}.
 */
final class Keys implements KeyCodec<Object> {
  /** So many characters fit the engine's limit even if each of them has to be escaped. */
  private static final int MAX_LENGTH = 170;

  /** Room for several times the default L1. */
  private static final int MAX_REMEMBERED_KEYS = 50_000;

  private static final int MAX_REMEMBERED_LENGTH = 1024;
  private static final String LOOSE = "#~";
  private static final Pattern NUMBER = Pattern.compile("0|-?[1-9]\\d{0,18}");
  private static final Pattern UUID_TEXT =
      Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

  private record Spelled(String text) {}

  /** Spares hits the spelling. It is emptied when full, and hot keys are back at once. */
  private final Map<Object, Spelled> remembered = new ConcurrentHashMap<>();

  private final String cache;

  Keys(String cache) {
    this.cache = cache;
  }

  Object toEngine(Object key) {
    if (key instanceof String text) {
      if (text.length() <= MAX_LENGTH && !text.startsWith("#")) {
        return key;
      }
    } else if (key instanceof Long) {
      return key;
    } else if (KeySpelling.isWholeNumber(key)) {
      return ((Number) key).longValue();
    }
    Spelled known = remembered.get(requireNonNull(key, "key"));
    return known != null ? known : spell(key);
  }

  /**
   * What else a write of the key must invalidate. Spring's Redis cache takes 42 and "42" for one
   * key, and applications have come to evict one by the other.
   */
  List<Target> lookAlikes(Object engineKey) {
    String text = encode(engineKey);
    List<String> tags = tags(cache, engineKey);
    if (!tags.isEmpty()) {
      return List.of(new Target.Tag(tags.get(0)));
    }
    String bare = text.startsWith("#") ? text.substring(1) : text;
    return number(bare) != null || UUID_TEXT.matcher(bare).matches()
        ? List.of(new Target.Key(cache, text.startsWith("#") ? bare : "#" + bare))
        : List.of();
  }

  /** Keys with the same loose spelling share a tag, by which an eviction finds them all. */
  static List<String> tags(String cache, Object engineKey) {
    return engineKey instanceof Spelled key && key.text().startsWith(LOOSE)
        ? List.of(cache + key.text().split(":", 2)[0])
        : List.of();
  }

  private Spelled spell(Object key) {
    var spelling = new KeySpelling(true);
    String text = "#" + spelling.of(key, 0);
    boolean small = text.length() <= MAX_REMEMBERED_LENGTH;
    if (spelling.hasLooseSpelling()) {
      text = LOOSE + Digest.hex(new KeySpelling(false).of(key, 0)) + ":" + Digest.hex(text);
    } else if (text.length() > MAX_LENGTH) {
      text = "#=" + Digest.hex(text);
    }
    var spelled = new Spelled(text);
    if (spelling.isConstant() && small) {
      if (remembered.size() >= MAX_REMEMBERED_KEYS) {
        remembered.clear();
      }
      remembered.put(key, spelled);
    }
    return spelled;
  }

  @Override
  public String encode(Object key) {
    return key instanceof Spelled spelled
        ? spelled.text()
        : key instanceof Long ? "#" + key : (String) key;
  }

  @Override
  public Object decode(String text) {
    if (!text.startsWith("#")) {
      return toEngine(text);
    }
    Long number = number(text.substring(1));
    return number != null ? number : new Spelled(text);
  }

  private static @Nullable Long number(String text) {
    return NUMBER.matcher(text).matches() && new BigInteger(text).bitLength() < Long.SIZE
        ? Long.valueOf(text)
        : null;
  }
}
