package io.l1l2.serialization;

import io.l1l2.serialization.internal.TextKeyCodec;

/**
 * Turns keys into text and back. The text is a key's identity, in L1 as in Redis: keys with the
 * same text share one entry, on every node and in every release of the application. Implementations
 * are thread-safe.
 *
 * <p>So a key may be a {@code byte[]} or a mutable object, and a codec may ignore case. Each call
 * encodes its key on the caller's thread. {@code getAll} returns its values under the objects that
 * it was given, and a bulk loader may answer under any object with the right text.
 *
 * <p>A loader, {@code tags} and {@code keyFilter} get only a key that has the entry's text on the
 * thread that runs them: the caller's, or else the decoded one. If neither has, the read fails with
 * {@link IllegalStateException} and caches nothing. That limits a codec that reads a tenant from
 * the thread, since the node's own threads have none:
 *
 * <ul>
 *   <li>Blocking reads, writes, {@code target} and the outbox work.
 *   <li>Asynchronous loads, {@code warmUp}, {@code softTimeout} and write-behind's {@code write}
 *       fail.
 *   <li>Refresh-ahead, {@code staleWhileRevalidate}, handles and the audit load nothing in the
 *       background. Set {@code refreshAhead(false)} to avoid the warnings.
 *   <li>{@code hotKeys} lists the keys of the calling thread's tenant.
 * </ul>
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
   * Whether L1 may compare keys by {@code equals}, which spares each hit a call of {@link #encode}.
   * Default false. Return true only if keys are immutable, two keys are equal exactly if they have
   * the same text, that text is the same on every thread, and {@link #decode} returns an equal key.
   */
  default boolean agreesWithEquals() {
    return false;
  }

  /**
   * Returns the codec for a string, character, number, boolean, UUID or enum, or for a record or
   * Kotlin data class of those.
   *
   * <p>A string is itself, a number is in plain decimal and an enum constant is its name. A record
   * or data class is the text of its components joined by {@code :}, with a backslash before each
   * {@code :} and backslash in a component, and {@code \N} for a null one.
   *
   * <p>A data class is spelled from the properties of its primary constructor, and one with a
   * {@code var} among them is encoded on every call. A {@code Pair} or {@code Triple} can be a
   * component but not the key itself, whose class does not tell what it holds. A record or data
   * class that contains itself or overrides {@code equals} is refused.
   *
   * @throws IllegalArgumentException for any other type, naming the component at fault
   */
  @SuppressWarnings("unchecked")
  static <K> KeyCodec<K> of(Class<K> type) {
    return (KeyCodec<K>) TextKeyCodec.of(type);
  }
}
