package io.l1l2.it.history;

import io.l1l2.testkit.FaultProxy;
import io.l1l2.testkit.RedisTopology;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** One node's own way to Redis: a proxy for each server. Replication does not pass through it. */
final class Network implements AutoCloseable {
  private final RedisTopology redis;
  private final Map<Integer, FaultProxy> proxies = new LinkedHashMap<>();

  Network(RedisTopology redis) {
    this.redis = redis;
    redis.nodes().forEach(server -> proxies.put(server.port(), FaultProxy.to(server.port())));
  }

  /** The topology's URI, then {@code port=proxy port} for each server, for {@link Peer}. */
  List<String> route() {
    List<String> route = new ArrayList<>(List.of(redis.uri()));
    proxies.forEach((port, proxy) -> route.add(port + "=" + proxy.port()));
    return route;
  }

  List<FaultProxy> proxies() {
    return List.copyOf(proxies.values());
  }

  void each(Consumer<FaultProxy> fault) {
    proxies.values().forEach(fault);
  }

  /** Closes the connections and refuses new ones, so nothing arrives late. */
  void unplug() {
    each(FaultProxy::refuse);
    each(FaultProxy::cut);
  }

  void heal() {
    each(FaultProxy::heal);
  }

  @Override
  public void close() {
    each(FaultProxy::close);
  }
}
