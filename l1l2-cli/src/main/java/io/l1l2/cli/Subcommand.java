package io.l1l2.cli;

import io.l1l2.operations.NoSuchNamespaceException;
import io.l1l2.operations.Operations;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that works on one namespace. */
abstract class Subcommand implements Callable<Integer> {
  @SuppressWarnings("NullAway.Init") // picocli sets it.
  @Spec
  private CommandSpec spec;

  /** Returns the exit code. */
  abstract int run(Operations operations, Output output);

  /** A change to a mistyped cache succeeds, and helps nobody. It must not hold up a right one. */
  static void warnIfUnknown(String cache, Operations operations, Output output) {
    try {
      if (!operations.isInRedis(cache)) {
        output.warn("Redis has no value of a cache '" + cache + "'. Is that its name?");
      }
    } catch (NoSuchNamespaceException e) {
      throw e;
    } catch (IllegalStateException e) {
      output.warn("The cache's name could not be checked. " + e.getMessage());
    }
  }

  @Override
  public final Integer call() {
    Access access = ((Main) spec.root().userObject()).access;
    var output = new Output(spec.commandLine().getOut(), spec.commandLine().getErr(), access.json);
    try (Operations operations = access.open()) {
      return run(operations, output);
    }
  }
}
