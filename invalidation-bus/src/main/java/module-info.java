/** Shards, change log, hints and heartbeat, for the other l1l2 modules. */
@SuppressWarnings({"module", "requires-automatic", "requires-transitive-automatic"})
module io.l1l2.bus {
  requires org.jspecify;
  requires org.slf4j;
  requires transitive redisson;

  // Redisson is an automatic module, so it cannot say that it needs these.
  requires io.netty.buffer;
  requires io.netty.codec;
  requires io.netty.common;
  requires io.netty.handler;
  requires io.netty.resolver;
  requires io.netty.resolver.dns;
  requires io.netty.transport;
  requires java.naming;
  requires org.yaml.snakeyaml;

  exports io.l1l2.bus to
      io.l1l2.cache,
      io.l1l2.cli,
      io.l1l2.jdbc,
      io.l1l2.operations,
      io.l1l2.spring,
      io.l1l2.writebehind;
}
