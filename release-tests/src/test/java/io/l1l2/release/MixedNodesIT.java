package io.l1l2.release;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.l1l2.release.shop.Change;
import io.l1l2.release.shop.Shop;
import io.l1l2.release.shop.ShopConsole;
import io.l1l2.release.shop.SpringShop;
import io.l1l2.release.shop.Visits;
import io.l1l2.testkit.ChildJvm;
import io.l1l2.testkit.FaultProxy;
import io.l1l2.testkit.RedisCli;
import io.l1l2.testkit.RedisServer;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A released node and a current one on one Redis, each test in both directions. Both run the
 * program as it was compiled against the release. Only scripts/test-release runs this class.
 */
@ParameterizedClass(name = "{0} writes, {1} reads")
@CsvSource({"released, current", "current, released"})
class MixedNodesIT {
  private static Acl acl;
  private static Map<String, ChildJvm> nodes;

  private final String writerName;
  private final String readerName;
  private final ChildJvm writer;
  private final ChildJvm reader;
  private RedisServer redis;
  private String lossesAtStart;

  /** Stands between the reader and Redis. */
  private FaultProxy proxy;

  MixedNodesIT(String writerName, String readerName) {
    this.writerName = writerName;
    this.readerName = readerName;
    writer = nodes.get(writerName);
    reader = nodes.get(readerName);
  }

  @BeforeAll
  static void startNodes() throws IOException {
    Path release = Path.of(property("release.root"));
    acl = Acl.inManualOf(release);
    nodes =
        Map.of(
            "released", start("released", property("release.classpath")),
            "current", start("current", property("java.class.path")));
    String releasedClasses = release.getFileName() + "/l1l2-engine/";
    assertThat(nodes.get("released").ask("library")).contains(releasedClasses);
    assertThat(nodes.get("current").ask("library")).doesNotContain(releasedClasses);
  }

  @AfterAll
  static void stopNodes() {
    nodes.values().forEach(ChildJvm::close);
  }

  @BeforeEach
  void startRedis() {
    redis = acl.startRedis();
    proxy = FaultProxy.to(redis.port());
  }

  @AfterEach
  void checkTheAclAndStopRedis() {
    try {
      nodes.values().forEach(node -> node.ask("reset"));
      assertThat(Acl.refusals(redis)).as("Refused by the released ACL").isEmpty();
    } finally {
      proxy.close();
      redis.close();
    }
  }

  @Test
  void everyKindOfValueAndKeyIsShared() {
    openCaches(Shop.HEARTBEAT);

    writer.ask("cache put-samples");

    assertThat(reader.ask("cache unreadable-samples")).isEqualTo("[]");
    assertNothingWasMisread();
  }

  @Test
  void changesArriveByHint() {
    openCaches(Shop.LONG);

    assertEveryChangeArrives();
  }

  @Test
  void changesArriveByHeartbeat() {
    proxy.dropMessages();
    openCaches(Shop.HEARTBEAT);

    assertEveryChangeArrives();
  }

  @Test
  void changesArriveByReceipt() {
    proxy.dropMessages();
    openCaches(Shop.LONG);

    for (Change change : Change.values()) {
      giveTheReaderAnOldValue(change);
      String receipt = writer.ask("cache change " + change);
      assertThat(reader.ask("cache read " + change)).isEqualTo("old from L1");

      reader.ask("cache catch-up " + receipt);

      assertThat(reader.ask("cache read " + change)).startsWith(change.outcome());
    }
    assertNothingWasMisread();
  }

  @Test
  void invalidationsFromOtherLanguagesArriveByHint() throws IOException {
    openCaches(Shop.LONG);
    var cli = new RedisCli(redis.port(), "--user", "shop", "-a", "change-me");
    String script = Files.readString(Path.of("../other-languages/invalidate-v1.lua"));
    String sha = cli.call(List.of("SCRIPT", "LOAD", script)).get(0);
    Map<Change, String> targets =
        Map.of(
            Change.INVALIDATE, "key notes-INVALIDATE " + Shop.KEY,
            Change.CLEAR, "cache notes-CLEAR",
            Change.TAG, "tag " + Change.TAG.tag(Shop.KEY));

    targets.forEach(
        (change, target) -> {
          giveTheReaderAnOldValue(change);
          String call = "EVALSHA " + sha + " 0 shop billing " + target;
          assertThat(cli.call(List.of(call.split(" ")))).containsExactly("OK");
          awaitAnswer(reader, "cache read " + change, "loaded from L1");
        });
    assertNothingWasMisread();
  }

  @Test
  void aKeyIsLoadedOnceAmongBoth() {
    openCaches(Shop.HEARTBEAT);
    writer.ask("cache begin-report");
    awaitAnswer(writer, "arrivals", "1");

    reader.ask("cache begin-report");
    await("a waiter on the lease")
        .until(() -> Claims.leasesIn(redis).stream().anyMatch(lease -> lease.endsWith("w")));
    writer.ask("open-gate");

    assertThat(reader.ask("cache report")).isEqualTo(writerName);
    assertThat(reader.ask("arrivals")).isEqualTo("0");
  }

  @Test
  void queuedWritesAreReadAndFlushedByTheOther() {
    acl.allowWriteBehind(redis);
    openCaches(Shop.HEARTBEAT);
    writer.ask("queue open-idle");
    reader.ask("queue open-storing");
    assertThat(reader.ask("queue read")).isEqualTo("" + Visits.IN_SOURCE);

    for (String value : List.of("1", "2")) {
      writer.ask("queue write " + value);
      awaitAnswer(reader, "queue read", value);
    }
    reader.ask("open-gate");

    assertThat(reader.ask("queue flush")).isEqualTo("true");
    assertThat(reader.ask("queue flushed")).isEqualTo("{acme=2}");
  }

  @Test
  void aDeadLetterIsReplayedByTheOther() {
    acl.allowWriteBehind(redis);
    openCaches(Shop.HEARTBEAT);
    writer.ask("queue open-refusing");
    writer.ask("queue write 7");
    String letters =
        await().until(() -> writer.ask("queue dead-letters"), it -> it.contains(Visits.REFUSAL));
    writer.ask("queue close");

    reader.ask("open-gate");
    reader.ask("queue open-storing");

    assertThat(reader.ask("queue dead-letters")).isEqualTo(letters);
    assertThat(reader.ask("queue replay")).isEqualTo("true");
    assertThat(reader.ask("queue flush")).isEqualTo("true");
    assertThat(reader.ask("queue flushed")).isEqualTo("{acme=7}");
  }

  @Test
  void annotatedMethodsShareResultsAndEvictions() {
    writer.ask("spring open " + Acl.asUser(redis.uri()));
    reader.ask("spring open " + Acl.asUser(redis.uri()));
    String onlyWriter = "[" + writerName + "]";
    String onlyReader = "[" + readerName + "]";

    for (String read : List.of("spring makers-by-result", "spring makers-by-key")) {
      writer.ask(read);
      awaitFills();
      assertThat(reader.ask(read)).as(read).isEqualTo(onlyWriter);
    }
    for (String removal : List.of("spring evict", "spring clear")) {
      writer.ask(removal);
      awaitAnswer(reader, "spring makers-by-key", onlyReader);
      awaitFills();
      writer.ask("spring save");
      awaitAnswer(reader, "spring makers-by-key", onlyWriter);
    }
    int loads = SpringShop.TAGGED_SHAPES;
    assertThat(reader.ask("spring read-tagged")).isEqualTo(Integer.toString(loads));
    for (String write : List.of("spring evict", "spring clear", "spring save")) {
      awaitFills();
      assertThat(reader.ask("spring read-tagged"))
          .as("before %s", write)
          .isEqualTo(Integer.toString(loads));
      writer.ask(write);
      loads += SpringShop.TAGGED_SHAPES;
      awaitAnswer(reader, "spring read-tagged", Integer.toString(loads));
    }
  }

  private void openCaches(Duration readersHeartbeat) {
    writer.ask("cache open " + Acl.asUser(redis.uri()) + " " + Shop.HEARTBEAT);
    reader.ask("cache open " + Acl.asUser(proxy.uri()) + " " + readersHeartbeat);
    lossesAtStart = reader.ask("cache continuity-losses");
  }

  private void assertEveryChangeArrives() {
    for (Change change : Change.values()) {
      giveTheReaderAnOldValue(change);
      writer.ask("cache change " + change);
      awaitAnswer(reader, "cache read " + change, change.outcome() + " from L1");
    }
    assertNothingWasMisread();
  }

  private void giveTheReaderAnOldValue(Change change) {
    assertThat(writer.ask("cache put " + change + " old")).isEqualTo("true");
    awaitAnswer(reader, "cache read " + change, "old from L1");
  }

  private void assertNothingWasMisread() {
    for (ChildJvm node : nodes.values()) {
      assertThat(node.ask("cache foreign-data")).isEqualTo("0");
    }
    // A node that could not read the log would drop everything, and so seem to learn of changes.
    assertThat(reader.ask("cache continuity-losses")).isEqualTo(lossesAtStart);
  }

  private void awaitFills() {
    await("fills").until(() -> Claims.leasesIn(redis).isEmpty());
  }

  private static void awaitAnswer(ChildJvm node, String command, String answer) {
    await().untilAsserted(() -> assertThat(node.ask(command)).as(command).isEqualTo(answer));
  }

  private static ChildJvm start(String name, String libraries) {
    // This module's own classes come last, for their logging configuration.
    String classPath =
        String.join(File.pathSeparator, property("shop.classes"), libraries, "target/test-classes");
    return ChildJvm.startOn(classPath, ShopConsole.class, name);
  }

  private static String property(String name) {
    return requireNonNull(System.getProperty(name), "Run this through scripts/test-release");
  }
}
