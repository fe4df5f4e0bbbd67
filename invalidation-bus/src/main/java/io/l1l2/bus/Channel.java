package io.l1l2.bus;

/** Receives the messages on one Pub/Sub channel, on Redisson's threads. */
interface Channel {
  /** The shard in whose slot it is. */
  int shard();

  String name();

  void receive(byte[] message);

  /** Asked once a heartbeat: whether messages that should have come have not. */
  default boolean fellSilent() {
    return false;
  }

  /** Is told of a new subscription. */
  default void forgetSilence() {}
}
