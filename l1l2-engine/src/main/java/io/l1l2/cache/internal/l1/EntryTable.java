package io.l1l2.cache.internal.l1;

import static java.util.Objects.requireNonNull;

import io.l1l2.cache.internal.model.Entry;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Finds one cache's entries by key, sooner than a hash map does and with no node per entry. It is a
 * sparse array with one slot per hash. The few entries whose slot is taken go to a plain map, which
 * also copes with a flood of equal hash codes.
 *
 * <p>Reads take no lock. Writes take one, under which only a key's {@code hashCode}, {@code equals}
 * and {@code compareTo} run.
 */
final class EntryTable<V> implements Iterable<Entry<V>> {
  /** Entries per slot. A sparser table is faster, and this one takes 20 to 40 bytes an entry. */
  private static final double MOST_LOAD = 0.4;

  private static final int LEAST_SLOTS = 8;
  private static final int MOST_SLOTS = 1 << 28;

  private final ReentrantLock lock = new ReentrantLock();
  private final Map<Object, Entry<V>> overflow = new ConcurrentHashMap<>();

  /** Each slot is a key and then its entry, so that the processor fetches the two at once. */
  private volatile @Nullable Object[] slots = new Object[2 * LEAST_SLOTS];

  /** Counts the times that entries have gone from the overflow to a slot; see {@link #get}. */
  private volatile int moves;

  private volatile int values;
  private volatile int absences;

  /** The key's entry if it is in its slot. While the slot is being written, it may be null. */
  @Nullable Entry<V> inSlot(Object key) {
    int hash = key.hashCode();
    return entryInSlot(hash, keyInSlot(hash), key);
  }

  /** The first half of {@link #inSlot}. */
  @Nullable Object keyInSlot(int hash) {
    @Nullable Object[] table = slots;
    Object key = table[indexOf(hash, table)];
    VarHandle.acquireFence();
    return key;
  }

  /** The second half, which allows for the slot having changed since the first. */
  @SuppressWarnings("ReferenceEquality")
  @Nullable Entry<V> entryInSlot(int hash, @Nullable Object slotKey, Object key) {
    Entry<V> entry = occupant(hash);
    return entry != null && entry.key == slotKey && key.equals(slotKey) ? entry : null;
  }

  /** The entry in the hash's slot, which may be another key's. */
  @Nullable Entry<V> occupant(int hash) {
    @Nullable Object[] table = slots;
    return read(table, indexOf(hash, table));
  }

  /**
   * The key's entry. One look could miss an entry that is there all along:
   *
   * <ol>
   *   <li>This thread finds that the entry is not in its slot.
   *   <li>Another puts it there, counts the move, and removes it from the overflow.
   *   <li>This thread finds that it is not in the overflow. The count tells it to look again.
   * </ol>
   */
  @Nullable Entry<V> get(Object key) {
    while (true) {
      int movesBefore = moves;
      Entry<V> inSlot = occupant(key.hashCode());
      Entry<V> found = inSlot != null && key.equals(inSlot.key) ? inSlot : overflow.get(key);
      if (found != null || moves == movesBefore) {
        return found;
      }
    }
  }

  /** Adds an entry that has its key, and returns the one that it replaces. */
  @Nullable Entry<V> put(Entry<V> entry) {
    Object key = keyOf(entry);
    lock.lock();
    try {
      int slotCount = slots.length / 2;
      // First, so that running out of memory leaves the entry out and not half in.
      if (size() >= MOST_LOAD * slotCount && slotCount < MOST_SLOTS) {
        grow();
      }
      int index = indexOf(key.hashCode(), slots);
      Entry<V> old = read(slots, index);
      if (old != null ? key.equals(old.key) : !overflow.containsKey(key)) {
        write(slots, index, entry);
      } else {
        // A map keeps its first key, so both use that instance and the new one can be freed.
        Entry<V> present = overflow.get(key);
        entry.key = present == null ? key : present.key;
        old = overflow.put(key, entry);
      }
      count(entry, 1);
      if (old != null) {
        count(old, -1);
      }
      return old;
    } finally {
      lock.unlock();
    }
  }

  /** Removes this very entry, and tells whether it was there. */
  boolean remove(Entry<V> entry) {
    Object key = keyOf(entry);
    lock.lock();
    try {
      int index = indexOf(key.hashCode(), slots);
      if (read(slots, index) == entry) {
        write(slots, index, null);
      } else if (!overflow.remove(key, entry)) {
        return false;
      }
      count(entry, -1);
      return true;
    } finally {
      lock.unlock();
    }
  }

  /**
   * Gives the entry its slot, unless that would mean waiting. Called for sampled reads, so a slot
   * tends to its hottest key.
   */
  void favour(Entry<V> entry) {
    Object key = keyOf(entry);
    if (occupant(key.hashCode()) == entry || !lock.tryLock()) {
      return;
    }
    try {
      if (overflow.get(key) == entry) {
        int index = indexOf(key.hashCode(), slots);
        Entry<V> displaced = read(slots, index);
        if (displaced != null) {
          overflow.put(keyOf(displaced), displaced);
        }
        write(slots, index, entry);
        countMove();
        overflow.remove(key);
      }
    } finally {
      lock.unlock();
    }
  }

  int values() {
    return values;
  }

  int absences() {
    return absences;
  }

  long size() {
    return (long) values + absences;
  }

  /** All entries, as of one moment. */
  List<Entry<V>> copy() {
    List<Entry<V>> found = new ArrayList<>();
    lock.lock();
    try {
      forEach(found::add);
    } finally {
      lock.unlock();
    }
    return found;
  }

  /** Takes no lock, so it may skip or repeat an entry that moves meanwhile. */
  @Override
  public Iterator<Entry<V>> iterator() {
    @Nullable Object[] table = slots;
    Iterator<Entry<V>> rest = overflow.values().iterator();
    return new Iterator<>() {
      private int index;
      private @Nullable Entry<V> next;

      @Override
      public boolean hasNext() {
        while (next == null && index < table.length) {
          next = read(table, index);
          index += 2;
        }
        return next != null || rest.hasNext();
      }

      @Override
      public Entry<V> next() {
        Entry<V> found = hasNext() ? next : null;
        next = null;
        return found != null ? found : rest.next();
      }
    };
  }

  /** Each slot splits in two, so an entry that has a slot keeps one, and others may gain one. */
  private void grow() {
    @Nullable Object[] table = slots;
    @Nullable Object[] larger = new Object[2 * table.length];
    List<Entry<V>> moved = new ArrayList<>();
    for (int index = 0; index < table.length; index += 2) {
      Object key = table[index];
      if (key != null) {
        System.arraycopy(table, index, larger, indexOf(key.hashCode(), larger), 2);
      }
    }
    for (Entry<V> entry : overflow.values()) {
      int index = indexOf(keyOf(entry).hashCode(), larger);
      if (larger[index] == null) {
        write(larger, index, entry);
        moved.add(entry);
      }
    }
    Iterator<Entry<V>> leaving = moved.iterator(); // Nothing is allocated from here on.
    slots = larger;
    countMove();
    while (leaving.hasNext()) {
      overflow.remove(keyOf(leaving.next()));
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
  private void count(Entry<V> entry, int change) {
    if (entry.isAbsent()) {
      absences += change;
    } else {
      values += change;
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
  private void countMove() {
    moves++;
  }

  private static Object keyOf(Entry<?> entry) {
    return requireNonNull(entry.key);
  }

  /** With {@link #write}, it makes sure that a reader sees the whole entry and its key. */
  @SuppressWarnings("unchecked")
  private @Nullable Entry<V> read(@Nullable Object[] table, int index) {
    Object entry = table[index + 1];
    VarHandle.acquireFence();
    return (Entry<V>) entry;
  }

  private void write(@Nullable Object[] table, int index, @Nullable Entry<V> entry) {
    VarHandle.releaseFence();
    table[index] = entry == null ? null : entry.key;
    table[index + 1] = entry;
  }

  /** Where the hash's slot begins. */
  private static int indexOf(int hash, @Nullable Object[] table) {
    return (int) ((Integer.toUnsignedLong(hash * 0x9E3779B9) * table.length) >>> Integer.SIZE) & ~1;
  }
}
