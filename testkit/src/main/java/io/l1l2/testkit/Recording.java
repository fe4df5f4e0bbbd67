package io.l1l2.testkit;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The commands that a {@link FaultProxy} has passed to Redis since {@link FaultProxy#record}. */
public final class Recording implements AutoCloseable {
  private final Queue<Command> commands = new ConcurrentLinkedQueue<>();
  private final Consumer<Recording> stop;

  Recording(Consumer<Recording> stop) {
    this.stop = stop;
  }

  /** The commands so far, oldest first. */
  public List<Command> commands() {
    return List.copyOf(commands);
  }

  public long count(Predicate<Command> matcher) {
    return commands.stream().filter(matcher).count();
  }

  /** Stops recording. What was recorded stays readable. */
  @Override
  public void close() {
    stop.accept(this);
  }

  void add(Command command) {
    commands.add(command);
  }
}
