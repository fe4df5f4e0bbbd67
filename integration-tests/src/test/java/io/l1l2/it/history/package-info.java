/**
 * The history checker, which docs/testing.md introduces. Start at {@link Run}.
 *
 * <p>The source is {@link Rows}. Sixteen of its keys get half of the calls, and one load or write
 * in eight dawdles for up to 40 ms, so that calls race. Each call is recorded with its start and
 * end on the machine's monotonic clock. A read is judged as it ends, against the last 64 writes of
 * its key, so memory stays bounded. A bulk read counts once for each key.
 *
 * <p>{@link StalenessRules}, {@link LoadRules} and {@link PulseRule} hold the main rules. A run
 * also fails if:
 *
 * <ul>
 *   <li>a read throws or a call never ends (P6), unless an injected {@code Error} is the cause and
 *       the call began before the nodes had recovered;
 *   <li>a read returns an instance that another reader has marked (P9);
 *   <li>a minute after a round's faults, a node has an open breaker, a queued invalidation, or a
 *       shard whose hints do not reach it;
 *   <li>heap after GC, threads or Redis's memory grow by more than a tenth plus 3 MiB or 20
 *       threads, which takes about two minutes to judge;
 *   <li>Redis holds more keys than the entries, logs and generations need.
 * </ul>
 *
 * <p>The rules make these allowances:
 *
 * <ul>
 *   <li>A queued write counts as acknowledged once its node's queue is seen empty.
 *   <li>The value of a plain put that overlapped a later write is excused for {@code localTtl}.
 *   <li>P7 applies only to writes between a snapshot and the restart, between cutting off a replica
 *       and promoting it, or during a flush or evictions.
 *   <li>P5 does not judge background loads, asynchronous bulk loads, or keys within 20 s of a
 *       write-through.
 *   <li>Each row that a derived value carries counts as a read of that row. But an input in L1
 *       vouches for a derived value from L2, so P1 judges such a read only on the {@link Probe}, if
 *       none of its inputs was in L1, and not for an absent row.
 *   <li>A handle that is not confirmed, and a value made from one, are judged only by P10, on the
 *       nodes that confirmed the write.
 *   <li>P10 excuses a write that P7 covers. It excuses a node that is missing from the result only
 *       once Redis may have evicted keys.
 * </ul>
 *
 * <p>The seed fixes the order of faults and each thread's choice of calls, but not how threads
 * interleave, so a failure may need several runs to come back. The topologies of one soak share a
 * JVM, so its heap and threads are totals.
 */
package io.l1l2.it.history;
