package io.l1l2.cache.internal.lastgood;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.l1l2.bus.LogThrottle;
import io.l1l2.bus.NodeClock;
import io.l1l2.cache.internal.model.CacheSpec;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.LastValue;
import io.l1l2.cache.internal.model.Snapshot;
import io.l1l2.cache.internal.values.Isolation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when one cache's {@link SnapshotFile} is written, and converts to and from its rows. */
public final class DiskSaver<K, V> implements Saver<K, V> {
  private static final Logger log = LoggerFactory.getLogger(DiskSaver.class);
  private static final long LEAST_PAUSE = MILLISECONDS.toNanos(200);
  private static final long LONGEST_PAUSE = SECONDS.toNanos(30);

  /** The pause after a write keeps a large cache to a twentieth of a core, and to 1 MB a second. */
  private static final int PAUSE_PER_WRITE_TIME = 20;

  private static final long PAUSE_PER_BYTE = 1000;

  private final CacheSpec<K, V> spec;
  private final SnapshotFile file;
  private final Isolation<V> isolation;
  private final Executor executor;
  private final NodeClock clock;
  private final LogThrottle failureLog;
  private final AtomicBoolean saving = new AtomicBoolean();
  private volatile boolean changed;
  private volatile long nextAt;
  private boolean closed;

  public DiskSaver(
      Path directory,
      String namespace,
      CacheSpec<K, V> spec,
      Isolation<V> isolation,
      Executor executor,
      NodeClock clock) {
    this.spec = spec;
    this.isolation = isolation;
    this.executor = executor;
    this.clock = clock;
    file =
        new SnapshotFile(
            directory,
            new SnapshotFormat.Owner(namespace, spec.name(), spec.format().fingerprint()));
    failureLog = LogThrottle.oncePerMinute(clock);
    nextAt = clock.real();
  }

  @Override
  public void restore(BiConsumer<K, LastValue<V>> taker) {
    List<SnapshotFormat.Row> rows;
    try {
      rows = file.read(System.currentTimeMillis());
    } catch (IOException e) {
      log.warn("Cache '{}' ignores its snapshot {}: {}", spec.name(), file, e.toString());
      return;
    }
    long now = clock.now();
    for (SnapshotFormat.Row row : rows) {
      if (row.ageMillis() <= spec.policy().lastKnownGoodAge().toMillis()) {
        try {
          long bornAt = now - MILLISECONDS.toNanos(row.ageMillis() + 1);
          taker.accept(
              requireNonNull(spec.keyCodec().decode(row.key())),
              new LastValue<>(decode(row.payload()), Entry.NO_VERSION, bornAt, bornAt));
        } catch (RuntimeException e) {
          warn("skips a value in", e);
        }
      }
    }
  }

  private Snapshot<V> decode(byte[] payload) {
    return payload.length == 0
        ? Snapshot.absent()
        : isolation.decode(payload, 0, payload.length).snapshot();
  }

  @Override
  public void changed() {
    changed = true;
  }

  @Override
  public boolean tick(Supplier<Map<K, LastValue<V>>> contents) {
    if (changed && clock.real() - nextAt >= 0 && saving.compareAndSet(false, true)) {
      executor.execute(
          () -> {
            try {
              save(contents);
            } finally {
              saving.set(false);
            }
          });
    }
    // In this order, since a save that fails sets the second before it clears the first.
    return saving.get() || changed;
  }

  @Override
  public synchronized void close(Supplier<Map<K, LastValue<V>>> contents) {
    save(contents);
    closed = true;
  }

  private synchronized void save(Supplier<Map<K, LastValue<V>>> contents) {
    if (closed || !changed) {
      return;
    }
    changed = false;
    long startedAt = clock.real();
    long pause = SECONDS.toNanos(1);
    try {
      Map<K, LastValue<V>> values = contents.get();
      long now = clock.now();
      Iterator<SnapshotFormat.Row> rows =
          values.entrySet().stream()
              .map(each -> rowOf(each.getKey(), each.getValue(), now))
              .filter(Objects::nonNull)
              .iterator();
      long bytes = file.write(System.currentTimeMillis(), rows);
      pause = Math.max(PAUSE_PER_WRITE_TIME * (clock.real() - startedAt), PAUSE_PER_BYTE * bytes);
    } catch (IOException e) {
      changed = true;
      warn("cannot write", e);
    }
    nextAt = clock.real() + Math.min(Math.max(pause, LEAST_PAUSE), LONGEST_PAUSE);
  }

  private SnapshotFormat.@Nullable Row rowOf(K key, LastValue<V> value, long now) {
    long age = Math.max(0, now - value.bornAt());
    if (age > spec.policy().lastKnownGoodAge().toNanos()) {
      return null;
    }
    try {
      return new SnapshotFormat.Row(
          spec.keyCodec().encode(key), NANOSECONDS.toMillis(age), value.encode(spec.format()));
    } catch (RuntimeException e) {
      warn("leaves a value out of", e);
      return null;
    }
  }

  private void warn(String what, Exception cause) {
    if (failureLog.allows()) {
      log.warn(
          "Cache '{}' {} its snapshot {} (logged once a minute): {}",
          spec.name(),
          what,
          file,
          cause.toString());
    }
  }
}
