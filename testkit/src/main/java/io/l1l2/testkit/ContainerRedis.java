package io.l1l2.testkit;

import java.util.List;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;

/** A standalone Redis in Docker, for machines without the binary. */
final class ContainerRedis implements RedisProcess {
  private final GenericContainer<?> container;

  ContainerRedis(int port, List<String> arguments) {
    if (!DockerClientFactory.instance().isDockerAvailable()) {
      throw new IllegalStateException(LocalRedis.MISSING + " Docker does not run either.");
    }
    container = new GenericContainer<>("redis:7.0");
    container.setCommand(
        Stream.concat(Stream.of("redis-server"), arguments.stream()).toArray(String[]::new));
    container.addExposedPort(port);
    // A fixed host port stays the same when the container starts again.
    container.setPortBindings(List.of(Loopback.HOST + ":" + port + ":" + port));
    container.setWaitStrategy(Wait.forLogMessage(".*" + READY + ".*", 1));
  }

  @Override
  public void launch() {
    if (container.getContainerId() == null) {
      container.start();
      return;
    }
    long before = starts();
    container.getDockerClient().startContainerCmd(container.getContainerId()).exec();
    Waiting.until("Redis to start again", () -> starts() > before);
  }

  @Override
  public void kill() {
    if (isRunning()) {
      signal("KILL");
      Waiting.until("Redis to end", () -> !isRunning());
    }
  }

  @Override
  public void signal(String name) {
    container
        .getDockerClient()
        .killContainerCmd(container.getContainerId())
        .withSignal(name)
        .exec();
  }

  @Override
  public boolean isRunning() {
    return container.isRunning();
  }

  @Override
  public String log() {
    return container.getLogs();
  }

  @Override
  public void close() {
    container.stop();
  }

  private long starts() {
    return log().lines().filter(line -> line.contains(READY)).count();
  }
}
