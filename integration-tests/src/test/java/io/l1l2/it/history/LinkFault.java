package io.l1l2.it.history;

import io.l1l2.testkit.Command;
import io.l1l2.testkit.FaultProxy;
import io.l1l2.testkit.Interception;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/** Faults between one node and Redis. They run beside a {@link Fault}, until the round ends. */
enum LinkFault {
  LOST_HINTS,
  DELAYED_HINTS,
  REPEATED_HINTS,
  CUT_CONNECTIONS,
  DELAYED_CONNECTIONS,
  HALF_OPEN_CONNECTIONS,
  SCRIPTS_RUN_TWICE,
  SCRIPTS_RUN_LATE;

  private static final List<String> SCRIPTS = List.of("invalidate", "put", "fill", "read", "sync");

  /** Whether P5 still applies: Redis itself stays in reach. */
  boolean touchesOnlyHints() {
    return this == LOST_HINTS || this == DELAYED_HINTS || this == REPEATED_HINTS;
  }

  /** Starts the fault. It ends when the network is healed and the interceptions are released. */
  List<Interception> start(Network network, RandomGenerator random) {
    List<Interception> interceptions = new ArrayList<>();
    for (FaultProxy proxy : network.proxies()) {
      switch (this) {
        case LOST_HINTS -> proxy.dropMessages();
        case DELAYED_HINTS -> proxy.delayMessages(Duration.ofMillis(random.nextInt(20, 700)));
        case REPEATED_HINTS -> proxy.repeatMessages(random.nextInt(2, 5));
        case CUT_CONNECTIONS -> proxy.cut();
        case DELAYED_CONNECTIONS -> proxy.delay(Duration.ofMillis(random.nextInt(5, 150)));
        case HALF_OPEN_CONNECTIONS -> proxy.halfOpen();
        case SCRIPTS_RUN_TWICE -> {
          for (int i = 0; i < 5 * SCRIPTS.size(); i++) {
            interceptions.add(proxy.runTwice(Command.script(SCRIPTS.get(i % SCRIPTS.size()))));
          }
        }
        case SCRIPTS_RUN_LATE ->
            interceptions.add(proxy.holdRequest(Command.script(SCRIPTS.get(random.nextInt(4)))));
      }
    }
    return interceptions;
  }
}
