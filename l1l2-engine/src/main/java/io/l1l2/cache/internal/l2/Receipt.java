package io.l1l2.cache.internal.l2;

import io.l1l2.bus.Position;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where an acknowledged write stands in the change logs: at a position of one shard, or, with no
 * position, somewhere in any of them. The text of each write's receipt is different.
 */
public record Receipt(String text, int shard, @Nullable Position position) {
  private static final String FORMAT = "r1.";
  private static final Pattern TEXT =
      Pattern.compile(
          Pattern.quote(FORMAT)
              + "(?:[0-9a-f]{16}|(\\d{1,3})\\.(\\d{1,3}-[0-9a-f]{16}\\.\\d{1,15}\\.[0-9a-f]{16}))");

  static String at(int shard, Position position) {
    return FORMAT + shard + "." + position.text().replace(' ', '.');
  }

  static String anywhere(long random) {
    return FORMAT + HexFormat.of().toHexDigits(random);
  }

  /** The shards that the write may be in, out of so many. */
  public IntStream shards(int count) {
    return position == null ? IntStream.range(0, count) : IntStream.of(shard);
  }

  public static Receipt parse(String text, int shards) {
    Matcher parts = TEXT.matcher(text.strip());
    if (!parts.matches()
        || (parts.group(1) != null && Integer.parseInt(parts.group(1)) >= shards)) {
      throw new IllegalArgumentException("The text is not a receipt from Invalidation.receipt()");
    }
    return parts.group(1) == null
        ? new Receipt(parts.group(), 0, null)
        : new Receipt(
            parts.group(),
            Integer.parseInt(parts.group(1)),
            Position.parse(parts.group(2).replace('.', ' ')));
  }
}
