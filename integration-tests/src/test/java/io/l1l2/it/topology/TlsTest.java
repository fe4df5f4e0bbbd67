package io.l1l2.it.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.it.Rig;
import io.l1l2.testkit.ChildJvm;
import io.l1l2.testkit.RedisServer;
import io.l1l2.testkit.TlsCertificate;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

class TlsTest {
  private static RedisServer redis;

  @RegisterExtension final Rig rig = new Rig();

  @BeforeAll
  static void startRedis() {
    redis = RedisServer.startTls();
  }

  @AfterAll
  static void stopRedis() {
    redis.close();
  }

  @Test
  void aUriTrustsWhatTheJvmTrusts() {
    TlsCertificate certificate = redis.certificate();
    List<String> options =
        List.of(
            "-Djavax.net.ssl.trustStore=" + certificate.trustStore(),
            "-Djavax.net.ssl.trustStorePassword=" + certificate.trustStorePassword());

    ChildJvm child = rig.closing(ChildJvm.start(options, EveryOperation.class, redis.uri()));

    assertThat(child.awaitExit()).as(child.log()).isZero();
  }

  @Test
  void aBorrowedClientBringsItsOwnTrust() throws IOException {
    Config config =
        new Config()
            .setSslTruststore(redis.certificate().trustStore().toUri().toURL())
            .setSslTruststorePassword(redis.certificate().trustStorePassword());
    config.useSingleServer().setAddress(redis.uri()).setConnectionMinimumIdleSize(1);
    RedissonClient shared = BorrowedClient.create(rig, config);

    new Pair(rig, Pair.newNamespace(), builder -> builder.redisson(shared)).useEveryOperation();
  }

  @Test
  void anUntrustedCertificateIsNamed() {
    SetupMistakesTest.assertRefused(rig, redis.uri(), "does not trust");
  }

  /** Runs in a JVM of its own, because the default trust store is read once. */
  public static final class EveryOperation {
    public static void main(String[] arguments) throws Exception {
      var rig = new Rig();
      try {
        new Pair(rig, arguments[0]).useEveryOperation();
      } finally {
        rig.afterEach(null);
      }
    }
  }
}
