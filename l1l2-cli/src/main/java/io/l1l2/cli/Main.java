package io.l1l2.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.l1l2.operations.NoSuchNamespaceException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The entry point. Turns what a command throws into a message and an exit code. */
@Command(
    name = "l1l2",
    description = "Looks at the caches of an l1l2 namespace, and steers them.",
    scope = ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    subcommands = {
      NodesCommand.class,
      InspectCommand.class,
      ChangesCommand.class,
      InvalidateCommand.class,
      BypassCommand.class,
      DoctorCommand.class
    },
    exitCodeOnExecutionException = Exit.BUG,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      Exit.OK + ":Done, and all is well",
      Exit.NOT_WELL + ":A node is overdue, silent or still owed, or a check failed",
      Exit.USAGE + ":The command is wrong",
      Exit.REDIS + ":Redis refused or did not answer",
      Exit.NO_NAMESPACE + ":Redis has no such namespace"
    })
public final class Main {
  @Mixin final Access access;

  private Main(Map<String, String> environment) {
    access = new Access(environment);
  }

  /** Runs one command and exits. */
  public static void main(String[] args) {
    PrintWriter err = writer(FileDescriptor.err);
    Logs.sendTo(err);
    System.exit(run(args, System.getenv(), writer(FileDescriptor.out), err));
  }

  static int run(String[] args, Map<String, String> environment, PrintWriter out, PrintWriter err) {
    if (isGarbled(args)) {
      Output.say(err, "This locale cannot pass the arguments' characters. Set LC_ALL=C.UTF-8.");
      return Exit.USAGE;
    }
    return new CommandLine(new Main(environment))
        .setOut(out)
        .setErr(err)
        .setExpandAtFiles(false) // A key may start with @.
        .registerConverter(Duration.class, Durations::parse)
        .setParameterExceptionHandler((wrong, given) -> misused(wrong, err))
        .setExecutionExceptionHandler((failure, command, parsed) -> failed(failure, err))
        .execute(args);
  }

  /** The JVM replaces what it cannot decode, which would make a key another key. */
  private static boolean isGarbled(String[] args) {
    return !"UTF-8".equals(System.getProperty("sun.jnu.encoding"))
        && Stream.of(args).anyMatch(arg -> arg.indexOf(0xFFFD) >= 0);
  }

  private static int misused(ParameterException wrong, PrintWriter err) {
    Output.say(err, String.valueOf(wrong.getMessage()));
    Output.say(err, "See " + wrong.getCommandLine().getCommandSpec().qualifiedName() + " --help");
    return Exit.USAGE;
  }

  private static int failed(Exception failure, PrintWriter err) throws Exception {
    if (!(failure instanceof IllegalArgumentException
        || failure instanceof IllegalStateException)) {
      throw failure;
    }
    Output.say(err, String.valueOf(failure.getMessage()));
    if (failure instanceof NoSuchNamespaceException) {
      return Exit.NO_NAMESPACE;
    }
    return failure instanceof IllegalArgumentException ? Exit.USAGE : Exit.REDIS;
  }

  /** Unlike {@code System.out}, it can tell when its pipe has been closed. */
  private static PrintWriter writer(FileDescriptor descriptor) {
    return new PrintWriter(new FileOutputStream(descriptor), true, UTF_8);
  }

  /** The version in the jar's manifest. */
  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"l1l2 " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
