package io.l1l2.bus;

/**
 * What the bus reports. Calls come from Redisson's threads and the heartbeat: do not block. What a
 * call throws is logged. If {@link #changed} throws, {@link #continuityLost} follows.
 */
public interface BusListener {
  /** The sequence number of a change that cannot be ordered against the known log. */
  long UNORDERED = Long.MAX_VALUE;

  /** A subject changed. Whatever was read at {@code seq} or later already reflects it. */
  void changed(String subject, long seq);

  /** A script notified subscribers of a subject, without a change. */
  void notified(String subject);

  /** A script sent subscribers bytes that it stored under a subject. A notice follows. */
  default void offered(String subject, byte[] value) {}

  /** Changes to the shard may have been missed: nothing read from it so far can be trusted. */
  void continuityLost(int shard);

  /** The heartbeat delivered a change whose hint had not arrived. */
  void hintRepaired();

  /** Something that no l1l2 node wrote was found under a key or on a channel. */
  void foreignData(long count);

  /** A round trip ended, with a reply or without. */
  void roundTrip(String script, long nanos, boolean succeeded);
}
