package io.l1l2.cli;

import static picocli.CommandLine.ScopeType.INHERIT;

import io.l1l2.bus.RedisUri;
import io.l1l2.bus.RedissonConfigs;
import io.l1l2.operations.Operations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.redisson.config.Config;
import picocli.CommandLine.Option;

/** The options that every command has. One that is left out comes from the environment. */
final class Access {
  private static final String PASSWORD = "L1L2_REDIS_PASSWORD";

  @Option(
      names = "--redis",
      paramLabel = "URI",
      scope = INHERIT,
      description = "The server, as a node is given it. Default: L1L2_REDIS.")
  private @Nullable String uri;

  @Option(
      names = "--redisson-config",
      paramLabel = "FILE",
      scope = INHERIT,
      description = "Redisson's YAML in place of a URI, as for a client certificate.")
  private @Nullable Path file;

  @Option(
      names = "--user",
      scope = INHERIT,
      description = "Default: L1L2_REDIS_USER. The password comes from " + PASSWORD + ".")
  private @Nullable String user;

  @Option(
      names = {"-n", "--namespace"},
      scope = INHERIT,
      description = "Default: L1L2_NAMESPACE.")
  private @Nullable String namespace;

  @Option(names = "--json", scope = INHERIT, description = "Print JSON in place of tables.")
  boolean json;

  private final Map<String, String> environment;

  Access(Map<String, String> environment) {
    this.environment = environment;
  }

  Operations open() {
    Config config = file == null ? fromUri() : fromFile(file);
    String login = orFrom("L1L2_REDIS_USER", user);
    String password = orFrom(PASSWORD, null);
    if (login != null || password != null) {
      password = password != null ? password : RedissonConfigs.password(config);
      if (password == null) {
        // The client would go on as the default user.
        throw new IllegalArgumentException("A user needs a password: set " + PASSWORD);
      }
      RedissonConfigs.logIn(
          config, login != null ? login : RedissonConfigs.username(config), password);
    }
    return Operations.connect(
        config,
        required("--namespace", "L1L2_NAMESPACE", namespace),
        "cli:" + System.getProperty("user.name"));
  }

  private Config fromUri() {
    if (uri != null && uri.contains("@")) {
      throw new IllegalArgumentException(
          "Other users can see a command's arguments. Give --user, and set " + PASSWORD);
    }
    return RedisUri.toConfig(required("--redis", "L1L2_REDIS", uri));
  }

  private Config fromFile(Path yaml) {
    if (uri != null) {
      throw new IllegalArgumentException("Give --redis or --redisson-config, and not both");
    }
    try {
      return Config.fromYAML(Files.readString(yaml));
    } catch (IOException | RuntimeException e) {
      // The parser goes on to quote the file, which may hold a password.
      String cause = e.toString().lines().findFirst().orElseThrow();
      throw new IllegalArgumentException("Cannot read " + yaml + " (" + cause + ")", e);
    }
  }

  private String required(String option, String variable, @Nullable String given) {
    String value = orFrom(variable, given);
    if (value == null) {
      throw new IllegalArgumentException("Give " + option + ", or set " + variable);
    }
    return value;
  }

  private @Nullable String orFrom(String variable, @Nullable String given) {
    String value = given != null ? given : environment.get(variable);
    return value == null || value.isEmpty() ? null : value;
  }
}
