package io.l1l2.bench.contender;

import java.time.Duration;

/**
 * What every contender is given alike.
 *
 * @param localSize the capacity of L1; zero keeps nothing
 * @param peerLocalTtl how long a peer keeps an entry in L1; l1l2 always has its default
 */
public record NodeSpec(
    int redisPort, KeyType keyType, Source source, int localSize, Duration peerLocalTtl) {
  /** The lifetime of a value, which is l1l2's default and outlasts every benchmark. */
  public static final Duration TTL = Duration.ofMinutes(10);

  static final String HOST = "127.0.0.1";
  static final String CACHE = "products";

  public String redisUri() {
    return "redis://" + HOST + ":" + redisPort;
  }
}
