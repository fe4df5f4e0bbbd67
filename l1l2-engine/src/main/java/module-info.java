/** A two-level cache: Caffeine in each process, over Redis. */
@SuppressWarnings({"module", "requires-automatic", "requires-transitive-automatic"})
module io.l1l2.cache {
  requires com.github.benmanes.caffeine;
  requires context.propagation;
  requires dev.failsafe.core;
  requires io.l1l2.bus;
  requires org.slf4j;
  requires transitive io.l1l2.serialization;
  requires transitive micrometer.core;
  requires transitive micrometer.observation;
  requires transitive redisson;
  requires static com.google.errorprone.annotations;

  exports io.l1l2.cache;
  exports io.l1l2.cache.internal.concurrent to
      io.l1l2.spring;
  exports io.l1l2.cache.internal.fleet to
      io.l1l2.operations;
  exports io.l1l2.cache.internal.metrics to
      io.l1l2.spring;
  exports io.l1l2.cache.internal.names to
      io.l1l2.operations;
  exports io.l1l2.cache.internal.node to
      io.l1l2.jdbc,
      io.l1l2.operations,
      io.l1l2.spring,
      io.l1l2.writebehind;

  // The bus reads the scripts.
  opens io.l1l2.cache.internal.l2 to
      io.l1l2.bus;
}
