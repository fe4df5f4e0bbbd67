package io.l1l2.cache.internal.concurrent;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Counts hits exactly, and picks a sample of them, with no atomic instruction: one would cost a
 * fifth of a hit. A thread counts in a cell that it alone writes; a thread whose cell is taken
 * counts in a shared adder.
 */
public final class HitCounter {
  /** On average, one read in this many is sampled. */
  public static final int SAMPLE = 128;

  private static final int MOST_CELLS = 256;
  private static final VarHandle COUNT;

  static {
    try {
      COUNT = MethodHandles.lookup().findVarHandle(Cell.class, "count", long.class);
    } catch (ReflectiveOperationException e) {
      throw new ExceptionInInitializerError(e);
    }
  }

  /** Padded, so that two threads' counts never share a cache line. */
  @SuppressWarnings({"UnusedVariable", "MultiVariableDeclaration"})
  private static final class Cell {
    volatile @Nullable Thread owner;
    long count;
    long sampleAt;
    long pad1, pad2, pad3, pad4, pad5, pad6, pad7, pad8;
  }

  /** It grows when threads collide, so a cache that few threads read has a small one. */
  private @Nullable Cell[] cells = new Cell[1];

  private final LongAdder shared = new LongAdder();

  public static boolean isSampled() {
    return ThreadLocalRandom.current().nextInt(SAMPLE) == 0;
  }

  /** Counts a hit, and tells whether it is in the sample. */
  public boolean count() {
    Thread thread = Thread.currentThread();
    @Nullable Cell[] table = cells;
    Cell cell = table[slotOf(thread, table)];
    if (cell == null || cell.owner != thread) {
      return countShared(cell);
    }
    long count = cell.count + 1;
    COUNT.setOpaque(cell, count);
    if (count < cell.sampleAt) {
      return false;
    }
    cell.sampleAt = count + ThreadLocalRandom.current().nextInt(1, 2 * SAMPLE);
    return true;
  }

  /** Counts a hit that is not to be sampled. */
  public void increment() {
    shared.increment();
  }

  public synchronized long sum() {
    long sum = shared.sum();
    for (Cell cell : cells) {
      sum += cell == null ? 0 : (long) COUNT.getOpaque(cell);
    }
    return sum;
  }

  /** Lets other threads have the cells of those that have ended. The counts stay. */
  public synchronized void freeCells() {
    for (Cell cell : cells) {
      Thread owner = cell == null ? null : cell.owner;
      if (cell != null && owner != null && !owner.isAlive()) {
        cell.owner = null;
      }
    }
  }

  private boolean countShared(@Nullable Cell cell) {
    shared.increment();
    if (cell == null || cell.owner == null || cells.length < MOST_CELLS) {
      claim(Thread.currentThread());
    }
    return isSampled();
  }

  private synchronized void claim(Thread thread) {
    int slot = slotOf(thread, cells);
    Cell cell = cells[slot];
    if (cell == null) {
      cell = new Cell();
      cell.sampleAt = ThreadLocalRandom.current().nextInt(1, 2 * SAMPLE);
      cells[slot] = cell;
    }
    if (cell.owner == null) {
      cell.owner = thread;
    } else if (cell.owner != thread && cells.length < MOST_CELLS) {
      grow();
    }
  }

  /** The cells themselves move, so a thread that is counting in one loses nothing. */
  private void grow() {
    @Nullable Cell[] larger = new Cell[2 * cells.length];
    for (int slot = 0; slot < cells.length; slot++) {
      Cell cell = cells[slot];
      Thread owner = cell == null ? null : cell.owner;
      larger[owner == null ? slot : slotOf(owner, larger)] = cell;
    }
    cells = larger;
  }

  private static int slotOf(Thread thread, @Nullable Cell[] table) {
    return (int) thread.getId() & (table.length - 1);
  }
}
