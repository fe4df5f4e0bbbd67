package io.l1l2.operations;

import io.l1l2.bus.Keyspace;
import io.l1l2.cache.internal.names.Subjects;
import io.l1l2.cache.internal.node.FleetAccess;
import io.l1l2.operations.Inspection.Claim;
import io.l1l2.operations.Inspection.InRedis;
import io.l1l2.operations.Inspection.Input;
import io.l1l2.operations.Inspection.Standing;
import io.l1l2.operations.Inspection.Value;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.redisson.api.RedissonClient;

/** Asks {@code describe.lua} what Redis holds for a key. */
final class StoredEntries {
  private static final String DESCRIBE =
      ShardReader.script("describe", FleetAccess.entryFragment());
  private static final String EXISTS = ShardReader.script("exists", "");
  private static final int TOKEN = 16;

  /** How the name of each kind of claim starts. */
  private static final Map<String, String> CLAIMS =
      Map.of(
          "l",
          "lease",
          "f",
          "fence",
          "x",
          "setback",
          "_w",
          "write-through",
          "_floor",
          "version floor",
          "_lag",
          "guard against source lag");

  private final RedissonClient client;
  private final Keyspace keyspace;

  StoredEntries(RedissonClient client, Keyspace keyspace) {
    this.client = client;
    this.keyspace = keyspace;
  }

  InRedis describe(String subject) {
    List<String> reply = ask(subject, List.of());
    List<Value> values = new ArrayList<>();
    List<Claim> claims = new ArrayList<>();
    for (String line : reply.stream().skip(1).sorted().toList()) {
      String[] words = line.split(" ", 10);
      if (words[0].equals("V")) {
        values.add(value(words));
      } else {
        claims.add(new Claim(claimKind(words[1]), millis(words[2])));
      }
    }
    return new InRedis(
        keyspace.shardOf(subject),
        List.copyOf(values),
        List.copyOf(claims),
        !reply.get(0).equals("0"));
  }

  /** A cache has a generation in each shard where it has a value. */
  boolean hasCache(String cache) {
    List<String> generation = List.of(Subjects.cache(Subjects.name("cache name", cache)));
    return IntStream.range(0, keyspace.shards())
        .mapToObj(shard -> new ShardReader(client, keyspace, shard))
        .anyMatch(redis -> !redis.run(EXISTS, generation).isEmpty());
  }

  private List<String> ask(String subject, List<String> tags) {
    List<String> keys = new ArrayList<>(Subjects.redisKeys("", subject));
    keys.add(Subjects.cache(Subjects.cacheOf(subject)));
    keys.addAll(tags);
    return new ShardReader(client, keyspace, keyspace.shardOf(subject)).run(DESCRIBE, keys);
  }

  private Value value(String[] words) {
    List<Input> inputs = new ArrayList<>();
    boolean inputsHold = readInputs(words[9], inputs);
    String kind = words[5].toLowerCase(Locale.ROOT);
    Duration left = millis(words[7]);
    Duration age = millis(words[6]).minus(left);
    return new Value(
        words[1],
        words[2],
        words[3].equals("-") || !inputsHold
            ? Standing.VOID
            : words[3].equals("+") ? Standing.VALID : Standing.DEPENDS_ON_TAGS,
        age.isNegative() ? Duration.ZERO : age,
        left,
        kind.equals("a") || kind.equals("q"),
        kind.equals("p") || kind.equals("q"),
        Integer.parseInt(words[8]),
        List.copyOf(inputs));
  }

  /** Adds the inputs in a value's text, and tells whether Redis still has each of them. */
  private boolean readInputs(String text, List<Input> inputs) {
    List<String> lines = List.of(text.split("\n", -1));
    boolean hold = text.isEmpty() || lines.get(0).equals("1");
    for (int at = 1; at < lines.size(); ) {
      String line = lines.get(at++);
      int tagsAt = at;
      while (at < lines.size() && Subjects.kind(lines.get(at)) == Subjects.TAG) {
        at++;
      }
      String subject = line.substring(Math.min(TOKEN, line.length()));
      if (Subjects.kind(subject) != Subjects.ENTRY) {
        return false;
      }
      String version = line.substring(0, TOKEN);
      inputs.add(new Input(Names.cacheOf(subject), Names.keyOf(subject), version));
      hold = hold && stillHas(subject, lines.subList(tagsAt, at), version);
    }
    return hold;
  }

  private boolean stillHas(String subject, List<String> tags, String version) {
    return ask(subject, tags).stream()
        .map(line -> line.split(" ", 5))
        .anyMatch(
            words -> words[0].equals("V") && words[2].equals(version) && words[3].equals("+"));
  }

  private static String claimKind(String name) {
    return CLAIMS.entrySet().stream()
        .filter(kind -> name.startsWith(kind.getKey()))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(name);
  }

  private static Duration millis(String digits) {
    return Duration.ofMillis(Long.parseLong(digits));
  }
}
