package io.l1l2.cache.internal.fleet;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What one node has of one key, without the value. Its times count only if it has an entry.
 *
 * @param version the version token, or empty if Redis does not have the value
 * @param absent whether the entry says that the source has no value
 * @param loading whether a read or write of the key is under way
 * @param inputs the version token and subject of each input, with a space between them
 */
public record Holding(
    State state,
    String version,
    long ageMillis,
    long expiresInMillis,
    boolean absent,
    boolean loading,
    List<String> inputs) {
  /** What a read on that node gets. These names are part of the format. */
  public enum State {
    /** The node has not defined the cache, or cannot read the key's text. */
    UNDEFINED,
    /** It has no entry. */
    EMPTY,
    /** It serves the entry. */
    CURRENT,
    /** It serves the entry while it fetches the value that a refresh has stored. */
    SUPERSEDED,
    /** The entry has expired. */
    EXPIRED,
    /** It would ask Redis before it served the entry. */
    UNCONFIRMED,
    /** L1 has dropped the entry, but a handle that never waits still gives it. */
    HANDLE_ONLY,
    /** The cache is bypassed. */
    BYPASSED
  }

  public static Holding none(State state, boolean loading) {
    return new Holding(state, "", 0, 0, false, loading, List.of());
  }

  /** Throws {@link IllegalArgumentException} unless {@link #text} wrote it. */
  static Holding parse(String text) {
    List<String> lines = List.of(text.split("\n", -1));
    String[] words = lines.get(0).split(" ", -1);
    if (words.length < 6) {
      throw new IllegalArgumentException("Not a description of an entry");
    }
    return new Holding(
        State.valueOf(words[0]),
        words[1],
        Long.parseLong(words[2]),
        Long.parseLong(words[3]),
        Boolean.parseBoolean(words[4]),
        Boolean.parseBoolean(words[5]),
        lines.subList(1, lines.size()));
  }

  String text() {
    String first =
        state
            + " "
            + version
            + " "
            + ageMillis
            + " "
            + expiresInMillis
            + " "
            + absent
            + " "
            + loading;
    return Stream.concat(Stream.of(first), inputs.stream()).collect(Collectors.joining("\n"));
  }
}
