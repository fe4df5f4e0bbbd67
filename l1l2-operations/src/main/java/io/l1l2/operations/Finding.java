package io.l1l2.operations;

/**
 * The result of one of {@link Operations#doctor}'s checks.
 *
 * @param server the address of the master that was checked
 * @param check {@code connection}, {@code version}, {@code rights}, {@code writes}, {@code
 *     eviction}, {@code persistence}, {@code replication}, {@code latency} or {@code namespace}
 * @param status how it went
 * @param detail what was found, and what to do about it
 */
public record Finding(String server, String check, Status status, String detail) {

  /** How a check went. */
  public enum Status {
    /** As l1l2 needs it. */
    OK,
    /** The server does not tell. */
    UNKNOWN,
    /** l1l2 works, but less well than it could. */
    WARN,
    /** l1l2 cannot work. */
    FAIL
  }
}
