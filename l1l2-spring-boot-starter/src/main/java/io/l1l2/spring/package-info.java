/** Spring Boot auto-configuration, and Spring's cache abstraction on top of the engine. */
@NullMarked
package io.l1l2.spring;

import org.jspecify.annotations.NullMarked;
