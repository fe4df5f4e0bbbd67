package io.l1l2.cache.internal.concurrent;

import io.l1l2.bus.UpkeepThread;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Ticks those of a node's caches that have work on one thread, so that an idle one costs nothing.
 */
public final class Ticks {
  /** One cache's turn. It sleeps from when its step has no more work until it is woken. */
  public final class Sleeper {
    private volatile @Nullable BooleanSupplier step;
    private volatile boolean awake;

    private Sleeper() {}

    /** Sets the step, which tells whether it needs the next tick too. */
    public void start(BooleanSupplier newStep) {
      step = newStep;
      wake();
    }

    public void stop() {
      step = null;
    }

    /** Has the step run at the next tick. Call it after making the work visible to the step. */
    public void wake() {
      if (!awake) {
        synchronized (this) {
          due.add(this);
          awake = true;
        }
      }
    }

    /**
     * Marks it asleep before the step looks for work. In the other order, work would be left:
     *
     * <ol>
     *   <li>The step finds no work.
     *   <li>Another thread adds some, and finds no need to wake the sleeper.
     *   <li>This thread puts it to sleep.
     * </ol>
     *
     * <p>A step that throws stays due.
     */
    private void tick() {
      awake = false;
      BooleanSupplier current = step;
      boolean busy = current != null && current.getAsBoolean();
      synchronized (this) {
        if (busy) {
          awake = true;
        } else if (!awake) {
          due.remove(this);
        }
      }
    }
  }

  private final Set<Sleeper> due = ConcurrentHashMap.newKeySet();
  private final UpkeepThread thread;

  public Ticks(UpkeepThread thread) {
    this.thread = thread;
  }

  public Sleeper sleeper() {
    return new Sleeper();
  }

  /** Runs each step that is due. One that fails keeps no other from its turn. */
  public void tick() {
    if (!due.isEmpty()) {
      due.forEach(sleeper -> thread.guard(sleeper::tick));
    }
  }
}
