package io.l1l2.testkit;

/** Where a Redis server runs. Its data survives from one {@link #launch} to the next. */
interface RedisProcess extends AutoCloseable {
  String READY = "Ready to accept connections";

  /** Returns once the server accepts commands. */
  void launch();

  void kill();

  void signal(String name);

  boolean isRunning();

  String log();

  @Override
  void close();
}
