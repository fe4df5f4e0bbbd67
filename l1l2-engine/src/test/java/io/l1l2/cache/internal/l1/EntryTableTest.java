package io.l1l2.cache.internal.l1;

import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.Snapshot;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EntryTableTest {
  private final EntryTable<String> table = new EntryTable<>();

  /** Runs a hook whenever it is compared. */
  private record Key(int id, int hash, Runnable compared) implements Comparable<Key> {
    Key(int id, int hash) {
      this(id, hash, () -> {});
    }

    @Override
    public boolean equals(Object other) {
      compared.run();
      return other instanceof Key key && key.id == id;
    }

    @Override
    public int hashCode() {
      return hash;
    }

    @Override
    public int compareTo(Key other) {
      compared.run();
      return Integer.compare(id, other.id);
    }
  }

  private static Entry<String> entry(Object key, boolean absent) {
    Entry<String> entry =
        Entry.unconfirmed(absent ? Snapshot.absent() : new Snapshot<>("value", null, 0), 0);
    entry.key = key;
    return entry;
  }

  private Entry<String> add(Object key) {
    Entry<String> entry = entry(key, false);
    assertThat(table.put(entry)).isNull();
    return entry;
  }

  /** A key that lets another thread act between the look at its slot and that at the overflow. */
  private static Key overtakenBy(Runnable action, Key key) {
    var pending = new AtomicReference<>(action);
    return new Key(
        key.id, key.hash, () -> CompletableFuture.runAsync(pending.getAndSet(() -> {})).join());
  }

  @Test
  void agreesWithAMap() {
    Map<Key, Entry<String>> model = new HashMap<>();
    var random = new SplittableRandom(1);
    for (int step = 0; step < 100_000; step++) {
      int id = random.nextInt(2 + step / 50);
      var key = new Key(id, id / 3 * 7919);
      Entry<String> present = model.get(key);
      assertThat(table.get(key)).isSameAs(present);
      int choice = random.nextInt(4);
      if (present == null || choice == 0) {
        Entry<String> entry = entry(key, random.nextBoolean());
        assertThat(table.put(entry)).isSameAs(model.put(key, entry));
        assertThat(present != null && table.remove(present)).isFalse();
      } else if (choice == 1) {
        assertThat(table.remove(present)).isTrue();
        model.remove(key);
        table.favour(present);
      } else {
        table.favour(present);
        assertThat(table.inSlot(key)).isSameAs(present);
      }
    }
    assertThat(table).containsExactlyInAnyOrderElementsOf(model.values());
    assertThat(table.size()).isEqualTo(model.size());
    assertThat(table.absences()).isEqualTo(model.values().stream().filter(Entry::isAbsent).count());
  }

  @Test
  void findsAnEntryThatTakesItsSlotDuringTheLookup() {
    add(new Key(1, 0));
    var key = new Key(2, 0);
    Entry<String> entry = add(key);

    assertThat(table.get(overtakenBy(() -> table.favour(entry), key))).isSameAs(entry);
    assertThat(table.occupant(0)).isSameAs(entry);
  }

  @Test
  void findsAnEntryThatGainsASlotAsTheTableGrowsDuringTheLookup() {
    Entry<String> first = add(new Key(1, 0));
    int hash =
        IntStream.range(1, 100).filter(h -> table.occupant(h) == first).findFirst().orElseThrow();
    var key = new Key(2, hash);
    Entry<String> entry = add(key);
    Runnable grow = () -> IntStream.range(100, 200).forEach(id -> add(new Key(id, 0)));

    assertThat(table.get(overtakenBy(grow, key))).isSameAs(entry);
    assertThat(table.occupant(hash)).isSameAs(entry);
  }

  @Test
  void aSlotThatChangesHandsDuringAHitGivesNoOtherKeysEntry() {
    var key = new Key(1, 0);
    add(key);
    Entry<String> other = add(new Key(2, 0));

    Object slotKey = table.keyInSlot(0);
    table.favour(other);

    assertThat(table.entryInSlot(0, slotKey, key)).isNull();
  }

  @Test
  void neverLosesSightOfEntriesThatOtherThreadsMove() {
    List<Key> keys = IntStream.range(0, 8).mapToObj(id -> new Key(id, id / 4)).toList();
    List<Entry<String>> entries = keys.stream().map(this::add).toList();
    var writer =
        CompletableFuture.runAsync(
            () -> {
              for (int i = 0; i < 200_000; i++) {
                table.favour(entries.get(i % 8));
                assertThat(table.put(entry(i, false))).isNull();
              }
            });
    int lost = 0;
    for (int i = 0; !writer.isDone(); i = (i + 1) % 8) {
      lost += table.get(keys.get(i)) == entries.get(i) ? 0 : 1;
    }
    writer.join();
    assertThat(lost).isZero();
  }

  @Test
  void aFloodOfEqualHashCodesIsNotQuadratic() {
    int count = 20_000;
    var comparisons = new AtomicInteger();
    List<Key> keys =
        IntStream.range(0, count)
            .mapToObj(id -> new Key(id, 7, comparisons::incrementAndGet))
            .toList();

    keys.stream().map(this::add).toList().forEach(table::favour);
    keys.forEach(key -> assertThat(table.get(key)).isNotNull());

    assertThat(comparisons.get() / count).isLessThan(1000);
  }
}
