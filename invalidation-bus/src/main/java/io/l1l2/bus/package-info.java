/**
 * Shards, change log, hints and heartbeat. The bus tells its listener what changed, as of when each
 * shard is confirmed and when continuity was lost. It knows nothing of caches. Its types are public
 * for the other l1l2 modules, and are not an API for applications.
 */
@NullMarked
package io.l1l2.bus;

import org.jspecify.annotations.NullMarked;
