package io.l1l2.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.l1l2.testkit.FaultProxy;
import io.l1l2.testkit.PostgresServer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Two application contexts over one PostgreSQL. */
class TransactionsTest {
  @AutoClose private static final Apps apps = new Apps();
  private static PostgresServer postgres;
  private static ApplicationContext nodeA;
  private static ApplicationContext nodeB;
  private static Names a;
  private static Names b;

  private final String id = UUID.randomUUID().toString();

  @EnableTransactionManagement
  static class Database {
    @Bean
    HikariDataSource dataSource() {
      var pool = new HikariDataSource();
      pool.setJdbcUrl(postgres.jdbcUrl());
      pool.setMinimumIdle(0);
      return pool;
    }

    @Bean
    PlatformTransactionManager otherDatabase(HikariDataSource pool) {
      return new DataSourceTransactionManager(new DelegatingDataSource(pool));
    }

    @Bean
    @Primary
    PlatformTransactionManager transactionManager(HikariDataSource pool) {
      return new DataSourceTransactionManager(pool);
    }
  }

  @CacheConfig(cacheNames = "names")
  static class Names {
    private final JdbcTemplate jdbc;
    private final AtomicInteger reads = new AtomicInteger();

    Names(HikariDataSource pool) {
      jdbc = new JdbcTemplate(pool);
    }

    public int reads() {
      return reads.get();
    }

    public String select(String id) {
      reads.incrementAndGet();
      return jdbc.queryForObject("select name from names where id = ?", String.class, id);
    }

    public void update(String id, String name) {
      jdbc.update("update names set name = ? where id = ?", name, id);
    }

    @Cacheable
    public String plain(String id) {
      return select(id);
    }

    @Cacheable(sync = true)
    public String sync(String id) {
      return select(id);
    }

    @Cacheable
    public CompletableFuture<String> future(String id) {
      return completedFuture(select(id));
    }

    @Cacheable(sync = true)
    public CompletableFuture<String> syncFuture(String id) {
      return completedFuture(select(id));
    }

    @CacheEvict(key = "#id")
    public void rename(String id, String name) {
      update(id, name);
    }

    @CacheEvict(key = "#id", beforeInvocation = true)
    public void renameAfterEvicting(String id, String name) {
      update(id, name);
    }

    @CacheEvict(allEntries = true)
    public void renameAndClear(String id, String name) {
      update(id, name);
    }

    @CachePut(key = "#id")
    public String save(String id, String name) {
      update(id, name);
      return name;
    }

    @CachePut(key = "#id")
    public CompletableFuture<String> putLater(String id, CompletableFuture<String> result) {
      return result;
    }

    @CacheEvict(key = "#id")
    public CompletableFuture<String> evictLater(String id, CompletableFuture<String> result) {
      return result;
    }

    @Transactional
    @CachePut(key = "#id")
    public String saveInOwnTransaction(String id, String name, Runnable afterCommit) {
      update(id, name);
      afterCommit(afterCommit);
      return name;
    }
  }

  enum Read {
    PLAIN,
    SYNC,
    FUTURE,
    SYNC_FUTURE;

    String from(Names names, String id) {
      return switch (this) {
        case PLAIN -> names.plain(id);
        case SYNC -> names.sync(id);
        case FUTURE -> names.future(id).join();
        case SYNC_FUTURE -> names.syncFuture(id).join();
      };
    }
  }

  @BeforeAll
  static void start() throws Exception {
    postgres = PostgresServer.start();
    postgres.execute("create table names (id text primary key, name text)");
    nodeA = node();
    nodeB = node();
    a = nodeA.getBean(Names.class);
    b = nodeB.getBean(Names.class);
  }

  @AfterAll
  static void stop() {
    apps.close();
    postgres.close();
  }

  @BeforeEach
  void insert() throws Exception {
    postgres.execute("insert into names values ('" + id + "', 'old')");
  }

  @ParameterizedTest
  @CsvSource({
    "evict,true",
    "evict,false",
    "early,true",
    "early,false",
    "clear,true",
    "clear,false",
    "put,true",
    "put,false"
  })
  void aTransactionAloneSeesItsChanges(String write, boolean commit) {
    assertEverybodySees("old");
    transaction(nodeA)
        .executeWithoutResult(
            status -> {
              switch (write) {
                case "evict" -> a.rename(id, "new");
                case "early" -> a.renameAfterEvicting(id, "new");
                case "clear" -> a.renameAndClear(id, "new");
                default -> a.save(id, "new");
              }
              for (Read read : Read.values()) {
                assertThat(read.from(a, id)).isEqualTo("new");
                elsewhere(() -> assertEverybodySees("old"));
              }
              if (!commit) {
                status.setRollbackOnly();
              }
            });
    assertEverybodySees(commit ? "new" : "old");
  }

  @ParameterizedTest
  @EnumSource
  void anUncommittedReadIsNeverShared(Read read) {
    transaction(nodeA)
        .executeWithoutResult(
            status -> {
              a.update(id, "uncommitted");
              assertThat(read.from(a, id)).isEqualTo("uncommitted");
              elsewhere(() -> assertThat(Apps.cache(nodeA, "names").get(id)).isNull());
              status.setRollbackOnly();
            });
    assertEverybodySees("old");
  }

  @ParameterizedTest
  @EnumSource
  void aCommittedReadIsCached(Read read) {
    Apps.catchUp(nodeA);
    int before = a.reads();
    transaction(nodeA)
        .executeWithoutResult(
            status -> assertThat(read.from(a, id) + read.from(a, id)).isEqualTo("oldold"));
    assertThat(Apps.awaitCached(nodeB, "names", id)).isEqualTo("old");
    assertThat(a.reads()).isEqualTo(before + 1);
  }

  @ParameterizedTest
  @CsvSource({"PLAIN,false", "SYNC,false", "FUTURE,false", "SYNC_FUTURE,false", "PLAIN,true"})
  void aReadFromAnOldSnapshotIsNotCached(Read read, boolean clear) {
    TransactionTemplate snapshot = transaction(nodeA);
    snapshot.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
    snapshot.executeWithoutResult(
        status -> {
          a.select(id);
          elsewhere(clear ? () -> b.renameAndClear(id, "new") : () -> b.rename(id, "new"));
          assertThat(read.from(a, id)).isEqualTo("old");
        });
    assertEverybodySees("new");
  }

  @Test
  void norIsItWhenTheHintIsLost() {
    try (var proxy = FaultProxy.to(Apps.REDIS.port());
        var deaf =
            node(
                "spring.data.redis.port=" + proxy.port(),
                "l1l2.heartbeat=1m",
                "l1l2.defaults.local-ttl=5m")) {
      proxy.dropMessages();
      Names names = deaf.getBean(Names.class);
      TransactionTemplate snapshot = transaction(deaf);
      snapshot.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
      snapshot.executeWithoutResult(
          status -> {
            names.select(id);
            elsewhere(() -> b.rename(id, "new"));
            assertThat(names.plain(id)).isEqualTo("old");
          });
      assertThat(names.plain(id)).isEqualTo("new");
    }
  }

  @Test
  void aPutThatIsOvertakenAfterItsCommitLeavesNoOlderValue() {
    Runnable overtake = () -> elsewhere(() -> b.save(id, "second"));
    a.saveInOwnTransaction(id, "first", overtake);
    assertEverybodySees("second");

    transaction(nodeA)
        .executeWithoutResult(status -> a.saveInOwnTransaction(id, "first", overtake));
    assertEverybodySees("second");
  }

  @Test
  void anInnerTransactionIsOnItsOwn() throws Exception {
    String other = id + "2";
    postgres.execute("insert into names values ('" + other + "', 'old')");
    TransactionTemplate inner = transaction(nodeA);
    inner.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
    transaction(nodeA)
        .executeWithoutResult(
            status -> {
              a.save(other, "outer");
              assertThat(a.plain(id)).isEqualTo("old");
              inner.executeWithoutResult(
                  own -> {
                    assertThat(a.plain(other)).isEqualTo("old");
                    a.rename(id, "inner");
                  });
              elsewhere(() -> assertEverybodySees("inner"));
              assertThat(a.plain(id)).isEqualTo("inner");
              assertThat(a.plain(other)).isEqualTo("outer");
            });
    assertEverybodySees("inner");
    assertThat(a.plain(other)).isEqualTo("outer");
  }

  /** The callback runs before the caches' own, so the outer transaction is still on the thread. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aTransactionBegunByACallbackInheritsNothing(boolean commit) throws Exception {
    String other = id + "2";
    postgres.execute("insert into names values ('" + other + "', 'old')");
    Apps.catchUp(nodeA);
    TransactionTemplate inner = transaction(nodeA);
    inner.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
    List<String> seen = new ArrayList<>();
    Runnable callback =
        () ->
            inner.executeWithoutResult(
                status -> {
                  a.update(id, "uncommitted");
                  seen.add(a.plain(id));
                  seen.add(a.plain(other));
                  status.setRollbackOnly();
                });

    transaction(nodeA)
        .executeWithoutResult(
            status -> {
              firstAfterCompletion(callback);
              a.save(other, "outer");
              if (!commit) {
                status.setRollbackOnly();
              }
            });

    assertThat(seen).containsExactly("uncommitted", commit ? "outer" : "old");
    assertThat(a.plain(id)).isEqualTo("old");
    assertEverybodySees("old");
  }

  @ParameterizedTest
  @CsvSource({"put,false", "evict,false", "put,true", "evict,true"})
  void aWriteThatCompletesOnAnotherThreadWaitsForTheCommit(String write, boolean decorated) {
    ApplicationContext node =
        decorated
            ? apps.start(
                List.of(
                    Apps.Starter.class, Database.class, Names.class, FencingTest.Decorating.class))
            : nodeA;
    Names names = node.getBean(Names.class);

    transaction(node)
        .executeWithoutResult(
            status -> {
              names.update(id, "new");
              var result = new CompletableFuture<String>();
              var written =
                  write.equals("put") ? names.putLater(id, result) : names.evictLater(id, result);
              elsewhere(() -> result.complete("new"));
              written.join();
              elsewhere(() -> assertThat(names.plain(id)).isEqualTo("old"));
            });

    assertThat(names.plain(id)).isEqualTo("new");
  }

  @Test
  void aSavepointTakesItsValuesWithIt() {
    TransactionTemplate nested = transaction(nodeA);
    nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);
    transaction(nodeA)
        .executeWithoutResult(
            status -> {
              nested.executeWithoutResult(
                  savepoint -> {
                    a.update(id, "undone");
                    assertThat(a.plain(id)).isEqualTo("undone");
                    savepoint.setRollbackOnly();
                  });
              assertThat(a.plain(id)).isEqualTo("old");
            });
    assertEverybodySees("old");
  }

  @Test
  void anotherManagersCommitDoesNotPublishTheOuterTransactionsRows() {
    var other =
        new TransactionTemplate(nodeA.getBean("otherDatabase", PlatformTransactionManager.class));
    transaction(nodeA)
        .executeWithoutResult(
            status -> {
              a.update(id, "uncommitted");
              other.executeWithoutResult(inner -> assertThat(a.plain(id)).isEqualTo("uncommitted"));
              status.setRollbackOnly();
            });
    assertEverybodySees("old");
  }

  @Test
  void anEvictionIsReplayedIfRedisIsLostJustBeforeTheCommit() {
    try (var proxy = FaultProxy.to(Apps.REDIS.port());
        var node = node("spring.data.redis.port=" + proxy.port(), "l1l2.redis-timeout=500ms")) {
      Names names = node.getBean(Names.class);
      assertThat(b.plain(id) + names.plain(id)).isEqualTo("oldold");
      transaction(node)
          .executeWithoutResult(
              status -> {
                names.rename(id, "new");
                proxy.refuse();
                proxy.cut();
              });
      assertThat(names.plain(id)).isEqualTo("new");
      assertThat(b.plain(id)).isEqualTo("old");
      proxy.accept();
      Apps.soon().until(() -> b.plain(id).equals("new"));
    }
  }

  private void assertEverybodySees(String name) {
    Apps.catchUp(nodeA);
    Apps.catchUp(nodeB);
    assertThat(List.of(b.plain(id), a.plain(id))).containsOnly(name);
  }

  private static ConfigurableApplicationContext node(String... settings) {
    return apps.start(List.of(Apps.Starter.class, Database.class, Names.class), settings);
  }

  private static TransactionTemplate transaction(ApplicationContext node) {
    return new TransactionTemplate(node.getBean(PlatformTransactionManager.class));
  }

  private static void elsewhere(Runnable work) {
    CompletableFuture.runAsync(work, task -> new Thread(task).start()).join();
  }

  private static void afterCommit(Runnable work) {
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void afterCommit() {
            work.run();
          }
        });
  }

  private static void firstAfterCompletion(Runnable work) {
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public int getOrder() {
            return HIGHEST_PRECEDENCE;
          }

          @Override
          public void afterCompletion(int status) {
            work.run();
          }
        });
  }
}
