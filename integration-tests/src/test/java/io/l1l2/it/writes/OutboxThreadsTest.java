package io.l1l2.it.writes;

import static io.l1l2.it.Rig.eventually;
import static io.l1l2.it.writes.Counters.OUTBOX;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.it.CapturedLog;
import io.l1l2.it.Rig;
import io.l1l2.jdbc.OutboxRelay;
import io.l1l2.testkit.Gate;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing ends or holds up the relay's threads. None of this depends on the database. */
class OutboxThreadsTest {
  @RegisterExtension
  @Order(1)
  final Counters db = new Counters();

  @RegisterExtension
  @Order(2)
  final Rig rig = new Rig();

  @ParameterizedTest
  @ValueSource(strings = {"l1l2-outbox-relay", "l1l2-outbox-sweep", "l1l2-outbox-region"})
  void anErrorEndsNoThreadAndIsLogged(String thread) throws Exception {
    var thrown = new AtomicBoolean();
    DataSource source =
        db.intercepted(
            () -> {
              if (Thread.currentThread().getName().equals(thread) && !thrown.getAndSet(true)) {
                Thread.currentThread().interrupt();
                throw new OutOfMemoryError("for a moment");
              }
            });
    db.addRows(Rig.NAMESPACE, 1);
    try (var log = new CapturedLog();
        OutboxRelay relay = OUTBOX.startRelay(rig.node().caches(), source)) {
      eventually().until(() -> relay.stats().delivered() == 1);
      eventually().until(() -> log.text().contains("OutOfMemoryError: for a moment"));
    }
  }

  @Test
  void newRowsDoNotWaitForASlowSweep() throws Exception {
    var slow = new AtomicBoolean();
    try (var gate = new Gate()) {
      DataSource source =
          db.intercepted(
              () -> {
                if (slow.get() && Thread.currentThread().getName().equals("l1l2-outbox-sweep")) {
                  gate.pass();
                }
              });
      rig.closing(OUTBOX.startRelay(rig.node().caches(), source));
      db.addRows(Rig.NAMESPACE, 1);
      db.awaitEmptyOutbox();
      slow.set(true);
      gate.awaitArrival();
      db.addRows(Rig.NAMESPACE, 1_000);
      db.awaitEmptyOutbox();
    }
  }

  @Test
  void aRegistryThatThrowsChangesNothing() throws Exception {
    var registry = new SimpleMeterRegistry();
    registry
        .config()
        .onMeterAdded(
            meter -> {
              if (meter.getId().getName().endsWith("lag")) {
                throw new AssertionError("on adding");
              }
            })
        .onMeterRemoved(
            meter -> {
              throw new AssertionError("on removing");
            });
    try (var log = new CapturedLog()) {
      OutboxRelay relay = rig.closing(OUTBOX.startRelay(rig.node().caches(), db.pool));
      relay.bindTo(registry);
      db.addRows(Rig.NAMESPACE, 1);
      var delivered = registry.get("l1l2.outbox.delivered").functionCounter();
      eventually().until(() -> delivered.count() == 1);
      relay.close();
      assertThat(log.text()).contains("on adding", "on removing");
    }
    assertThat(registry.getMeters()).isEmpty();
  }
}
