package io.l1l2.bus;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Receives the messages on one shard's channel, and notices when they stop coming. */
final class Hints implements Channel {
  private static final int SILENT_REPAIRS = 3;
  private static final String NOTICE = "~";

  private final int shard;
  private final String channel;
  private final ShardLog shardLog;
  private final GuardedListener listener;
  private volatile boolean heard;
  private long repairsSeen;
  private int silentRepairs;

  Hints(int shard, String channel, ShardLog shardLog, GuardedListener listener) {
    this.shard = shard;
    this.channel = channel;
    this.shardLog = shardLog;
    this.listener = listener;
  }

  @Override
  public int shard() {
    return shard;
  }

  @Override
  public String name() {
    return channel;
  }

  @Override
  public void receive(byte[] message) {
    if (!heard) {
      heard = true;
    }
    Offer offer = Offer.parse(message);
    if (offer != null) {
      listener.offered(offer.subject(), offer.value());
      return;
    }
    String text = new String(message, UTF_8);
    if (text.startsWith(NOTICE)) {
      listener.notified(text.substring(1));
      return;
    }
    Change change;
    try {
      change = Change.parse(text);
    } catch (IllegalArgumentException e) {
      listener.foreignData(1);
      return;
    }
    shardLog.hint(change);
  }

  /** Whether several heartbeats have delivered changes since the last message. */
  @Override
  public boolean fellSilent() {
    long repairs = shardLog.repairs();
    silentRepairs = heard ? 0 : silentRepairs + (repairs == repairsSeen ? 0 : 1);
    repairsSeen = repairs;
    heard = false;
    return silentRepairs >= SILENT_REPAIRS;
  }

  @Override
  public void forgetSilence() {
    silentRepairs = 0;
  }
}
