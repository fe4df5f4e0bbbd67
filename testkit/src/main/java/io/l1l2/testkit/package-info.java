/**
 * Real servers and fault injection for tests, benchmarks and the demo. Everything listens on
 * 127.0.0.1, and no process or file outlives the JVM that started it.
 */
@NullMarked
package io.l1l2.testkit;

import org.jspecify.annotations.NullMarked;
