/** Spring Boot auto-configuration, and Spring's cache abstraction on top of the engine. */
@SuppressWarnings({"module", "requires-automatic", "requires-transitive-automatic"})
module io.l1l2.spring {
  requires io.l1l2.bus;
  requires io.l1l2.operations;
  requires java.sql;
  requires org.slf4j;
  requires reactor.core;
  requires org.reactivestreams;
  requires spring.aop;
  requires spring.boot;
  requires spring.boot.autoconfigure;
  requires spring.context.support;
  requires spring.core;
  requires spring.tx;
  requires transitive io.l1l2.cache;
  requires transitive spring.beans;
  requires transitive spring.context;
  requires static com.fasterxml.jackson.annotation;
  requires static com.google.errorprone.annotations;
  requires static spring.boot.actuator;
  requires static spring.boot.actuator.autoconfigure;
  requires static spring.boot.health;

  exports io.l1l2.spring;

  // Spring makes the beans by reflection, and the application's JSON mapper writes the endpoint's
  // reports.
  opens io.l1l2.spring;
}
