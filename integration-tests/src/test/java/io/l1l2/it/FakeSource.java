package io.l1l2.it;

import io.l1l2.cache.Loader;
import io.l1l2.testkit.Gate;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** A source in memory that counts its loads, and can pause one after it has read its value. */
public final class FakeSource implements Loader<String, String> {
  private final Map<String, String> rows = new ConcurrentHashMap<>();
  private final Map<String, AtomicInteger> loads = new ConcurrentHashMap<>();
  private final Map<String, Gate> gates = new ConcurrentHashMap<>();

  public void set(String key, String value) {
    rows.put(key, value);
  }

  public void delete(String key) {
    rows.remove(key);
  }

  /** The key's next load reads its value and then waits at the returned gate. */
  public Gate pauseNextLoad(String key) {
    var gate = new Gate();
    gates.put(key, gate);
    return gate;
  }

  public int loads(String key) {
    return loads.getOrDefault(key, new AtomicInteger()).get();
  }

  public int loads() {
    return loads.values().stream().mapToInt(AtomicInteger::get).sum();
  }

  @Override
  public String load(String key) throws InterruptedException {
    loads.computeIfAbsent(key, k -> new AtomicInteger()).incrementAndGet();
    String value = rows.get(key);
    Gate gate = gates.remove(key);
    if (gate != null) {
      gate.pass();
    }
    return value;
  }
}
