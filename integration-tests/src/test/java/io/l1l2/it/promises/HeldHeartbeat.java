package io.l1l2.it.promises;

import static io.l1l2.testkit.Command.script;

import io.l1l2.testkit.FaultProxy;
import io.l1l2.testkit.Interception;

/**
 * Stops a node's heartbeat and lets it go one beat at a time. Redis has run the beat that is held,
 * so that beat knows nothing of what happens from now on. A node has one beat under way at a time.
 */
final class HeldHeartbeat implements AutoCloseable {
  private final FaultProxy proxy;
  private Interception held;

  HeldHeartbeat(FaultProxy proxy) {
    this.proxy = proxy;
    held = proxy.holdReply(script("sync"));
    held.awaitHeld();
  }

  /** Returns once the node has applied the held beat, and the next one is held. */
  void step() {
    Interception next = proxy.holdReply(script("sync"));
    held.release();
    held = next;
    next.awaitHeld();
  }

  /** Applies the beat that was under way, and exactly one more. */
  void twoBeats() {
    step();
    step();
  }

  void resume() {
    held.release();
  }

  @Override
  public void close() {
    resume();
  }
}
