package io.l1l2.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.l1l2.cache.Target;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The row format: what a row's columns mean, in both directions.
 *
 * <p>A row is malformed if its format is unknown, its columns name no target, a text is past its
 * limit, or its key is no key of the cache.
 */
record Row(
    long id,
    int format,
    @Nullable String cache,
    @Nullable String key,
    @Nullable Long version,
    @Nullable String tag) {
  private static final int FORMAT = 1;

  /** A row to insert. The database chooses its id. */
  static Row of(Target target) {
    if (target instanceof Target.Key key) {
      Long version = key.version().isPresent() ? key.version().getAsLong() : null;
      return new Row(
          0,
          FORMAT,
          storable("cache name", key.cache()),
          storable("key", key.key()),
          version,
          null);
    }
    return target instanceof Target.Cache cache
        ? new Row(0, FORMAT, storable("cache name", cache.cache()), null, null, null)
        : new Row(0, FORMAT, null, null, null, storable("tag", ((Target.Tag) target).tag()));
  }

  /** How a dialect reads a text. */
  interface TextReader {
    @Nullable String read(ResultSet row, int column) throws SQLException;
  }

  /** How a dialect passes a text as a parameter. */
  interface TextWriter {
    @Nullable String parameter(@Nullable String text);
  }

  /** Reads columns that are in the order of this record's components. */
  static Row read(ResultSet row, TextReader text) throws SQLException {
    return new Row(
        row.getLong(1),
        row.getInt(2),
        text.read(row, 3),
        text.read(row, 4),
        row.getObject(5, Long.class),
        text.read(row, 6));
  }

  /** Runs an INSERT whose parameters are the namespace, then the components after the id. */
  static void insert(
      Connection transaction, String sql, String namespace, List<Row> rows, TextWriter text)
      throws SQLException {
    try (PreparedStatement insert = transaction.prepareStatement(sql)) {
      for (Row row : rows) {
        insert.setString(1, text.parameter(namespace));
        insert.setInt(2, row.format());
        insert.setString(3, text.parameter(row.cache()));
        insert.setString(4, text.parameter(row.key()));
        insert.setObject(5, row.version(), Types.BIGINT);
        insert.setString(6, text.parameter(row.tag()));
        insert.addBatch();
      }
      insert.executeBatch();
    }
  }

  /** Refuses text that would fail the user's transaction, or come back as another text. */
  static String storable(String what, String text) {
    if (text.indexOf(0) >= 0 || !UTF_8.newEncoder().canEncode(text)) {
      throw new IllegalArgumentException(
          "The " + what + " holds NUL or half a surrogate pair, which an outbox cannot store");
    }
    return text;
  }

  /** What the row names. Throws {@link IllegalArgumentException} if it is malformed. */
  Target target() {
    if (format != FORMAT) {
      throw new IllegalArgumentException(
          "The row has format " + format + ", and this relay knows format " + FORMAT);
    }
    if (cache != null && key != null && tag == null) {
      var target = new Target.Key(cache, key);
      return version == null ? target : target.atVersion(version);
    }
    if (key == null && version == null) {
      if (cache != null && tag == null) {
        return new Target.Cache(cache);
      } else if (cache == null && tag != null) {
        return new Target.Tag(tag);
      }
    }
    throw new IllegalArgumentException(
        "A row must set cache_name and cache_key, with or without source_version; or cache_name"
            + " alone; or tag alone");
  }

  /** The whole cache and the tag that a malformed row names, as far as they are well formed. */
  List<Target> surroundings() {
    List<Target> targets = new ArrayList<>();
    addIfWellFormed(targets, cache, Target.Cache::new);
    addIfWellFormed(targets, tag, Target.Tag::new);
    return targets;
  }

  private static void addIfWellFormed(
      List<Target> targets, @Nullable String text, Function<String, Target> parser) {
    try {
      if (text != null) {
        targets.add(parser.apply(text));
      }
    } catch (IllegalArgumentException e) {
      // No cache or tag can have this name, so nothing is stored under it.
    }
  }
}
