/** The demo that {@code scripts/demo} runs. {@link io.l1l2.demo.Service} shows the API in use. */
@NullMarked
package io.l1l2.demo;

import org.jspecify.annotations.NullMarked;
