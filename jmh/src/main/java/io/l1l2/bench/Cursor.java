package io.l1l2.bench;

import java.util.Random;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.ThreadParams;

/** One thread's walk through arrays that all threads share, from a start of its own. */
@State(Scope.Thread)
public class Cursor {
  private int position;

  @Setup
  public void start(ThreadParams thread) {
    position = new Random(thread.getThreadIndex()).nextInt();
  }

  /** The array's length must be a power of two. */
  public <T> T next(T[] items) {
    return items[position++ & (items.length - 1)];
  }
}
