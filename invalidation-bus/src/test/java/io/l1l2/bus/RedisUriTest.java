package io.l1l2.bus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.redisson.config.Config;

class RedisUriTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          localhost                  | redis://localhost:6379  | 0
          cache_1:6380               | redis://cache_1:6380    | 0
          ' REDIS://10.0.0.1:7000/ ' | redis://10.0.0.1:7000   | 0
          redis://host/3             | redis://host:6379       | 3
          rediss://host:6380/15/     | rediss://host:6380      | 15
          valkeys://host             | rediss://host:6379      | 0
          redis://[::1]:6380/1       | redis://[::1]:6380      | 1
          """)
  void readsAnAddress(String uri, String address, int database) {
    var server = RedisUri.toConfig(uri).useSingleServer();
    assertThat(server.getAddress()).isEqualTo(address);
    assertThat(server.getDatabase()).isEqualTo(database);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://host                  |     |
          redis://secret@host           |     | secret
          redis://:secret@host          |     | secret
          redis://app:p%40ss@host       | app | p@ss
          redis://app:p@s:s/w#r?d@host  | app | p@s:s/w#r?d
          redis://app:a+b=100%@host/2   | app | a+b=100%
          app:secret@host:6379          | app | secret
          """)
  void readsCredentialsEscapedOrAsTyped(String uri, String user, String password) {
    Config config = RedisUri.toConfig(uri);
    assertThat(config.getUsername()).isEqualTo(user);
    assertThat(config.getPassword()).isEqualTo(password);
  }

  @Test
  void readsSentinelAndCluster() {
    var sentinel = RedisUri.toConfig("redis-sentinel://a, b:5000/main/2").useSentinelServers();
    assertThat(sentinel.getSentinelAddresses())
        .containsExactly("redis://a:26379", "redis://b:5000");
    assertThat(sentinel.getMasterName()).isEqualTo("main");
    assertThat(sentinel.getDatabase()).isEqualTo(2);
    assertThat(
            RedisUri.toConfig("rediss-cluster://a,b:7001").useClusterServers().getNodeAddresses())
        .containsExactly("rediss://a:6379", "rediss://b:7001");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                               | its form is unknown
          http://app:hunter2@host          | a host is not
          redis://app:hunter2@             | a host is not
          redis://app:hunter2              | a host is not
          redis://:hunter2@host:70000      | a port is not
          redis://:hunter2@host/first      | the database is not a number
          redis://:hunter2@a,b             | several hosts
          redis-sentinel://:hunter2@a      | does not name the master
          redis-cluster://:hunter2@a/1     | only database 0
          """)
  void aRefusalNamesTheCauseAndNoPassword(String uri, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> RedisUri.toConfig(uri))
        .withMessageContaining(cause)
        .withMessageNotContaining("hunter2")
        .withNoCause();
  }
}
