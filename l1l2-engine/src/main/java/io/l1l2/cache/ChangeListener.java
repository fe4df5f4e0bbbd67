package io.l1l2.cache;

import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Feeds one listener: on a thread of its own while it runs, in order, and only the latest value.
 */
final class ChangeListener<V> {
  private static final Logger log = LoggerFactory.getLogger(ChangeListener.class);

  private final CacheSpec<?, V> spec;
  private final Consumer<? super @Nullable V> listener;
  private final Executor executor;
  private @Nullable V delivered;
  private @Nullable V latest;
  private boolean offered;
  private boolean running;
  private boolean stopped;

  ChangeListener(
      CacheSpec<?, V> spec,
      Consumer<? super @Nullable V> listener,
      @Nullable V current,
      Executor executor) {
    this.spec = spec;
    this.listener = listener;
    this.executor = executor;
    delivered = current;
  }

  synchronized void offer(@Nullable V value) {
    latest = value;
    offered = true;
    if (!running) {
      running = true;
      executor.execute(this::deliver);
    }
  }

  synchronized void stop() {
    stopped = true;
  }

  private void deliver() {
    while (true) {
      V value;
      synchronized (this) {
        if (!offered || stopped) {
          running = false;
          return;
        }
        offered = false;
        value = latest;
      }
      try {
        if (!spec.isSame(delivered, value)) {
          delivered = value;
          listener.accept(value);
        }
      } catch (RuntimeException | Error e) {
        log.warn("A change listener of cache '{}' threw", spec.name(), e);
      }
    }
  }
}
