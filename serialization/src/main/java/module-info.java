/**
 * Values and keys to bytes. An application opens the packages of its value and key classes to this
 * module.
 */
@SuppressWarnings({"module", "requires-automatic", "requires-transitive-automatic"})
module io.l1l2.serialization {
  requires com.esotericsoftware.kryo;
  requires java.sql;
  requires org.objenesis;
  requires transitive org.jspecify;
  requires static tools.jackson.databind;

  // The jar has its own copy.
  requires static org.lz4.java;

  // Objenesis makes objects without their constructors through this.
  requires jdk.unsupported;

  exports io.l1l2.serialization;
  exports io.l1l2.serialization.internal to
      io.l1l2.cache,
      io.l1l2.operations,
      io.l1l2.spring,
      io.l1l2.writebehind;
}
