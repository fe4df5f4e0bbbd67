package io.l1l2.serialization;

import java.util.List;

/**
 * Turns keys into text and back. Equal keys have the same text on every node and in every release
 * of the application, and unequal keys never do. Implementations are thread-safe.
 */
public interface KeyCodec<K> {
  /** Returns the text of a key. */
  String encode(K key);

  /**
   * Returns the key with this text.
   *
   * @throws IllegalArgumentException if no key has this text
   */
  K decode(String text);

  /**
   * Returns the codec for a string, character, number, boolean, UUID, enum or record of those.
   *
   * <p>A string is itself, a number is in plain decimal and an enum constant is its name. A record
   * is the text of its components joined by {@code :}, with a backslash before each {@code :} and
   * backslash in a component, and {@code \N} for a null one.
   *
   * @throws IllegalArgumentException for any other type, naming the component at fault
   */
  @SuppressWarnings("unchecked")
  static <K> KeyCodec<K> of(Class<K> type) {
    return (KeyCodec<K>) TextKeyCodec.of(type, type.getSimpleName(), List.of());
  }
}
