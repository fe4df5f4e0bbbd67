package io.l1l2.it.writes;

import static io.l1l2.it.Rig.eventually;
import static io.l1l2.it.writes.Counters.OUTBOX;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.zaxxer.hikari.HikariDataSource;
import io.l1l2.cache.Target;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.TieredCachesBuilder;
import io.l1l2.it.CapturedLog;
import io.l1l2.it.Rig;
import io.l1l2.it.topology.DocumentedAcl;
import io.l1l2.jdbc.Outbox;
import io.l1l2.jdbc.OutboxRelay;
import io.l1l2.testkit.RedisServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** One database, and a Redis with its own relays in each region. */
@ParameterizedClass
@EnumSource(Engine.class)
class OutboxRegionsTest {
  private static final List<Long> KEYS = LongStream.rangeClosed(1, 200).boxed().toList();

  /** No row names this key, so it is loaded again only if its region has dropped all it had. */
  private static final long BYSTANDER = 0;

  private static final String LIVE = "id < 0 AND cache_key <> ''";

  @RegisterExtension
  @Order(1)
  final Counters db;

  @RegisterExtension
  @Order(2)
  final Rig rig = new Rig();

  /** The value of every key in the source. */
  private final AtomicLong version = new AtomicLong();

  OutboxRegionsTest(Engine engine) {
    db = new Counters(engine);
  }

  @Test
  void everyRegionGetsEveryRow() throws Exception {
    List<Pod> pods = Stream.generate(() -> new Pod(on(redis()))).limit(3).toList();
    pods.forEach(Pod::relay);
    awaitRegions(3);
    pods.forEach(Pod::readAll);

    version.incrementAndGet();
    try (Connection connection = db.pool.getConnection();
        Statement statement = connection.createStatement()) {
      for (long key : KEYS) {
        statement.execute(
            "INSERT INTO l1l2_outbox (namespace, cache_name, cache_key)"
                + " VALUES ('test', 'versions', '%d')".formatted(key));
      }
    }

    db.awaitEmptyOutbox();
    assertThat(pods).map(Pod::staleKeys).containsExactly(0L, 0L, 0L);
    assertThat(pods).map(pod -> pod.cache.get(BYSTANDER)).containsOnly(0L);
  }

  @Test
  void everyKindOfRowIsPassedOn() throws Exception {
    var east = new Pod(on(redis()));
    var west = new Pod(on(redis()));
    east.relay();
    OutboxRelay resting = west.relay();
    awaitRegions(2);
    resting.close();
    west.readAll();
    var others = west.node.define("others", String.class, Long.class).build(key -> version.get());
    var malformed =
        west.node.define("malformed", String.class, Long.class).build(key -> version.get());
    assertThat(List.of(others.get("a"), malformed.get("a"))).containsOnly(0L);

    change(List.of(new Target.Tag("odd"), new Target.Cache("others")));
    db.server.execute(
        "INSERT INTO l1l2_outbox (namespace, format, cache_name) VALUES ('test', 9, 'malformed')");
    eventually().until(() -> count("namespace LIKE 'l1l2:region-%'") == 3);
    OutboxRelay relay = west.relay();

    eventually().until(() -> relay.stats().delivered() == 2 && relay.stats().malformed() == 1);
    assertThat(west.staleKeys()).isEqualTo(KEYS.size() / 2);
    assertThat(List.of(others.get("a"), malformed.get("a"))).containsOnly(1L);
  }

  @Test
  void relaysOfOneRedisAreOneRegionAndPassNothingOn() throws Exception {
    RedisServer redis = redis();
    List<Pod> pods = Stream.generate(() -> new Pod(on(redis))).limit(4).toList();
    pods.get(0).readAll();
    List<OutboxRelay> relays = pods.parallelStream().map(Pod::relay).toList();
    awaitRenewals(2);
    awaitRegions(1);

    changeAll();

    db.awaitEmptyOutbox();
    eventually()
        .until(() -> relays.stream().mapToLong(r -> r.stats().delivered()).sum() == KEYS.size());
    assertThat(pods.get(0).cache.get(BYSTANDER)).isZero();
  }

  @Test
  void aRegionThatStartsLateDropsWhatItHadCached() throws Exception {
    var east = new Pod(on(redis()));
    var west = new Pod(on(redis()).shards(4));
    east.readAll();
    west.readAll();
    east.relay();
    changeAll();
    db.awaitEmptyOutbox();

    west.relay();

    eventually().until(() -> west.staleKeys() == 0);
    assertThat(east.cache.get(BYSTANDER)).isZero();
  }

  @Test
  void aRegionThatJoinsAmidChangesMissesNone() throws Exception {
    Set<Long> changed = ConcurrentHashMap.newKeySet();
    new Pod(on(redis())).relay();
    var west = new Pod(on(redis()));
    var flags = west.node.define("flags", Long.class, Boolean.class).build(changed::contains);
    awaitRegions(1);

    for (long key = 1; count(LIVE + " AND source_version = 0") < 2; key++) {
      if (key == 10) {
        west.relay();
      }
      flags.get(key);
      changed.add(key);
      db.incrementAll(List.of(flags.target(key)));
    }
    long last = changed.size() + 1L;
    flags.get(last);
    changed.add(last);
    db.incrementAll(List.of(flags.target(last)));

    eventually().until(() -> !flags.getAll(changed).containsValue(false));
  }

  @Test
  @Tag("soak")
  void aRegionThatIsSilentForLongIsDroppedWithItsRowsAndCatchesUpOnItsReturn() throws Exception {
    var east = new Pod(on(redis()));
    var west = new Pod(on(redis()));
    OutboxRelay retired = west.relay();
    awaitRegions(1);
    long westId = db.number("SELECT id FROM l1l2_outbox");
    east.relay();
    awaitRegions(2);
    retired.close();
    west.readAll();
    db.addRows(Rig.NAMESPACE, 1_000);
    changeAll();
    eventually().until(() -> count("namespace LIKE 'l1l2:region-%'") == 1_200);

    db.server.execute(
        "UPDATE l1l2_outbox SET created_at = created_at - interval '1' hour WHERE id = " + westId);

    eventually().until(() -> count("id < 0") == 1);
    assertThat(db.outboxRows()).isZero();
    assertThat(west.staleKeys()).isEqualTo(KEYS.size());
    west.relay();
    eventually().until(() -> west.staleKeys() == 0);
  }

  @Test
  void aRegionWhoseRedisWasFlushedStillGetsEveryRow() throws Exception {
    RedisServer flushed = redis();
    List<Pod> pods = List.of(new Pod(on(redis())), new Pod(on(flushed)));
    pods.forEach(Pod::relay);
    awaitRegions(2);
    pods.get(0).readAll();

    flushed.call("FLUSHALL");

    // What it was before stays registered for a while, and is owed a drop that nobody makes.
    eventually().until(() -> count("id < 0") == 3 && count("id < 0 AND source_version = 0") == 2);
    assertEachGetsAChange(pods);
    assertThat(pods.get(0).cache.get(BYSTANDER)).isZero();
  }

  @Test
  @Tag("soak")
  void aPromotedReplicaBecomesARegionOfItsOwnWhileItsMasterLivesOn() throws Exception {
    RedisServer master = rig.closing(RedisServer.start("--repl-diskless-sync-delay", "0"));
    RedisServer copy = redis();
    var east = new Pod(on(master));
    east.relay();
    awaitRegions(1);
    copy.call("REPLICAOF", "127.0.0.1", Integer.toString(master.port()));
    eventually().until(() -> copy.info("master_link_status").equals("up"));
    var west = new Pod(on(copy));
    east.readAll();

    copy.call("REPLICAOF", "NO", "ONE");
    west.relay();
    changeAll();

    awaitRegions(2);
    eventually().until(() -> east.staleKeys() == 0 && west.staleKeys() == 0);
    assertEachGetsAChange(List.of(east, west));
  }

  @Test
  @Tag("soak")
  void aFailoverKeepsTheRegionAndWhatItHasCached() throws Exception {
    RedisServer master = rig.closing(RedisServer.start("--repl-diskless-sync-delay", "0"));
    RedisServer replica = redis();
    replica.call("REPLICAOF", "127.0.0.1", Integer.toString(master.port()));
    eventually().until(() -> replica.info("master_link_status").equals("up"));
    var before = new Pod(on(master));
    OutboxRelay relay = before.relay();
    awaitRegions(1);
    before.readAll();
    relay.close();
    before.node.close();
    master.call("SET", "last", "write");
    eventually().until(() -> replica.number("EXISTS", "last") == 1);

    master.kill();
    replica.call("REPLICAOF", "NO", "ONE");
    var after = new Pod(on(replica));
    after.relay();
    changeAll();

    awaitRenewals(2);
    awaitRegions(1);
    eventually().until(() -> after.staleKeys() == 0);
    assertThat(after.cache.get(BYSTANDER)).isZero();
  }

  @Test
  @Tag("soak")
  void regionsWorkUnderTheDocumentedAcl() throws Exception {
    List<RedisServer> servers = List.of(redis(), redis());
    for (RedisServer redis : servers) {
      var node = TieredCaches.builder().redis(DocumentedAcl.install(redis)).namespace("shop");
      rig.closing(Outbox.of("shop").startRelay(rig.closing(node.build()), db.pool));
    }

    awaitRegions(2);
    awaitRenewals(1);
    assertThat(servers).flatMap(DocumentedAcl::denials).isEmpty();
  }

  @Test
  void aRelayWithTheReleasedRightsServesOneRegionAndWarns() throws Exception {
    assumeTrue(!db.server.jdbcUrl().startsWith("jdbc:mariadb"), "The kit's MariaDB has no rights");
    db.server.execute(
        db.engine.pick(
                "DROP ROLE IF EXISTS relay; CREATE ROLE relay LOGIN;"
                    + " GRANT USAGE ON SCHEMA public TO relay;",
                "DROP USER IF EXISTS relay; CREATE USER relay;")
            + " GRANT SELECT, UPDATE, DELETE ON l1l2_outbox TO relay");
    HikariDataSource restricted = rig.closing(db.newPool());
    restricted.setJdbcUrl(db.server.jdbcUrl().replaceAll("user=\\w+", "user=relay"));
    var pod = new Pod(on(redis()));
    pod.readAll();

    try (var log = new CapturedLog();
        OutboxRelay relay = OUTBOX.startRelay(pod.node, restricted)) {
      changeAll();

      eventually().until(() -> relay.stats().delivered() == KEYS.size());
      assertThat(pod.staleKeys()).isZero();
      assertThat(relay.stats().failures()).isZero();
      assertThat(log.text()).contains("may not INSERT");
    }
  }

  @Test
  @Tag("soak")
  void aMirrorThatIsDownHoldsUpNoRow() throws Exception {
    RedisServer down = redis();
    var pod = new Pod(on(redis()).mirror(on(down)));
    var mirrored = new Pod(on(down));
    OutboxRelay relay = pod.relay();
    mirrored.readAll();
    changeAll();
    eventually().until(() -> mirrored.staleKeys() == 0);

    down.kill();
    eventually().until(() -> pod.node.stats().mirrorShardsDown() == 1);
    changeAll();

    db.awaitEmptyOutbox();
    assertThat(relay.stats().failures()).isZero();
    assertThat(pod.node.stats().mirrorQueuedInvalidations()).isEqualTo(KEYS.size());
    down.restart();
    eventually().until(() -> pod.node.stats().mirrorQueuedInvalidations() == 0);
  }

  @Test
  void aNodeRelaysTheRowsOfANamespaceThatItMirrorsTo() throws Exception {
    var moved =
        new Pod(
            on(redis()).namespace("new").mirror(TieredCaches.builder().namespace(Rig.NAMESPACE)));
    moved.relay();

    assertEachGetsAChange(List.of(moved));
  }

  private void assertEachGetsAChange(List<Pod> pods) throws SQLException {
    pods.forEach(Pod::readAll);
    changeAll();
    eventually().until(() -> pods.stream().allMatch(pod -> pod.staleKeys() == 0));
  }

  private void changeAll() throws SQLException {
    change(KEYS.stream().map(key -> new Target.Key("versions", key.toString())).toList());
  }

  private void change(List<? extends Target> targets) throws SQLException {
    version.incrementAndGet();
    db.incrementAll(targets);
  }

  /** Waits until so many are registered, and none is still to drop what it has cached. */
  private void awaitRegions(int regions) {
    eventually()
        .until(() -> count(LIVE) == regions && count(LIVE + " AND source_version = 0") == regions);
  }

  private void awaitRenewals(int renewals) throws SQLException {
    for (int i = 0; i < renewals; i++) {
      db.server.execute(
          "UPDATE l1l2_outbox SET created_at = created_at - interval '1' minute WHERE id < 0");
      String now = db.engine.pick("now()", "utc_timestamp()");
      eventually()
          .until(
              () -> count("id < 0 AND created_at > %s - interval '30' second".formatted(now)) > 0);
    }
  }

  private long count(String condition) throws SQLException {
    return db.number("SELECT count(*) FROM l1l2_outbox WHERE " + condition);
  }

  private RedisServer redis() {
    return rig.closing(RedisServer.start());
  }

  private static TieredCachesBuilder on(RedisServer redis) {
    return TieredCaches.builder()
        .redis(redis.uri())
        .namespace(Rig.NAMESPACE)
        .redisTimeout(Rig.PATIENT_TIMEOUT);
  }

  private final class Pod {
    final TieredCaches node;
    final TieredCache<Long, Long> cache;

    Pod(TieredCachesBuilder settings) {
      node = rig.closing(settings.build());
      cache =
          node.define("versions", Long.class, Long.class)
              .tags(key -> List.of(key % 2 == 0 ? "even" : "odd"))
              .build(key -> version.get());
    }

    OutboxRelay relay() {
      return rig.closing(OUTBOX.startRelay(node, db.pool));
    }

    void readAll() {
      assertThat(cache.getAll(KEYS)).hasSameSizeAs(KEYS);
      assertThat(cache.get(BYSTANDER)).isNotNull();
    }

    long staleKeys() {
      return cache.getAll(KEYS).values().stream().filter(seen -> seen != version.get()).count();
    }
  }
}
