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

  private static final int CELLS = 256;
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

  /** Shared by the counters that have had no hit, and never written. */
  private static final @Nullable Cell[] NO_CELLS = new Cell[CELLS];

  private @Nullable Cell[] cells = NO_CELLS;
  private final LongAdder shared = new LongAdder();

  public static boolean isSampled() {
    return ThreadLocalRandom.current().nextInt(SAMPLE) == 0;
  }

  /** Counts a hit, and tells whether it is in the sample. */
  public boolean count() {
    Thread thread = Thread.currentThread();
    int slot = (int) thread.getId() & (CELLS - 1);
    Cell cell = cells[slot];
    if (cell == null || cell.owner != thread) {
      return countShared(slot, cell);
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

  private boolean countShared(int slot, @Nullable Cell cell) {
    shared.increment();
    if (cell == null || cell.owner == null) {
      claim(slot);
    }
    return isSampled();
  }

  private synchronized void claim(int slot) {
    if (cells == NO_CELLS) {
      cells = new Cell[CELLS];
    }
    Cell cell = cells[slot];
    if (cell == null) {
      cell = new Cell();
      cell.sampleAt = ThreadLocalRandom.current().nextInt(1, 2 * SAMPLE);
      cells[slot] = cell;
    }
    if (cell.owner == null) {
      cell.owner = Thread.currentThread();
    }
  }
}
