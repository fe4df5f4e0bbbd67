package io.l1l2.bus;

/**
 * How much one batcher may have under way, by weight. Two full trips keep a nearby Redis busy, but
 * a distant one needs more. So while requests are waiting, the window grows for as long as that
 * does not make trips slower. Once it does, the additional trips only queue inside Redis, where
 * their timeouts run and everybody else waits behind them.
 */
final class Window {
  /** The weight of a full trip. A small request weighs one. */
  static final int FULL_TRIP = 256;

  private static final int LEAST = 2 * FULL_TRIP;
  private static final int MOST = 64 * FULL_TRIP;

  /** A further small trip may be under way for each so much of a round trip's least time. */
  private static final long NANOS_PER_SMALL_TRIP = 125_000;

  private static final int MOST_SMALL_TRIPS = 8;

  /** From this many subscribers on, telling them costs Redis more than all else in a trip. */
  private static final int LARGE_AUDIENCE = 16;

  /** A few times what it costs Redis to write to one subscriber. */
  private static final long SPACING_PER_SUBSCRIBER = 30_000;

  private final long timeout;
  private int size = LEAST;
  private int load;
  private int trips;

  /** How long a trip takes while the window is at its least. */
  private long usualNanos;

  /** The least time that a trip has lately taken, which is about the distance to Redis. */
  private long leastNanos;

  private long audience;

  Window(long timeout) {
    this.timeout = timeout;
  }

  int load() {
    return load;
  }

  int trips() {
    return trips;
  }

  /**
   * How many trips that are not full may be under way. Company saves a request processor time, and
   * costs it a share of a round trip, so the further away Redis is, the less it is worth waiting
   * for.
   */
  int smallTrips() {
    return (int) Math.max(2, Math.min(leastNanos / NANOS_PER_SMALL_TRIP, MOST_SMALL_TRIPS));
  }

  /**
   * How long after a trip the next may wait for the rest of its writers. Redis tells each
   * subscriber of a trip with one system call, however many changes it has, so a large fleet wants
   * few and full trips.
   */
  long spacing() {
    return audience < LARGE_AUDIENCE ? 0 : audience * SPACING_PER_SUBSCRIBER;
  }

  /** Learns how many subscribers the latest trip had to tell. */
  void heardBy(long subscribers) {
    audience = subscribers;
  }

  boolean hasRoomFor(int weight) {
    return load + weight <= size;
  }

  /** Takes in a trip, and tells whether its time will be a measure of the usual. */
  boolean depart(int weight) {
    if (trips++ == 0) {
      size = LEAST;
    }
    load += weight;
    return size == LEAST;
  }

  void arrive(int weight) {
    trips--;
    load -= weight;
  }

  /** Learns from a trip that was answered. */
  void adapt(int weight, long nanos, boolean usual, boolean othersWait) {
    leastNanos = leastNanos == 0 ? nanos : Math.min(nanos, leastNanos + leastNanos / 1024 + 1);
    if (usual) {
      usualNanos = nanos;
    }
    long delay = nanos - usualNanos;
    long bearable = Math.min(usualNanos, (timeout - usualNanos) / 3);
    if (delay > bearable) {
      size = Math.max(LEAST, size - weight / 2);
    } else if (othersWait && delay <= bearable / 2) {
      size = Math.min(MOST, size + weight / 2);
    }
  }
}
