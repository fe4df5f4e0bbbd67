package io.l1l2.cache.internal.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.LoggerFactory;

/** What a node tells the others about the process that it runs in. */
public final class ThisProcess {
  private ThisProcess() {}

  /** The host's name and the process id. */
  public static String name() {
    return Host.NAME + ":" + ProcessHandle.current().pid();
  }

  /** The version of l1l2, which the build writes into a resource. */
  public static String version() {
    try (InputStream file = ThisProcess.class.getResourceAsStream("version.txt")) {
      return file == null ? "unknown" : new String(file.readAllBytes(), UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read the version of l1l2 from its jar", e);
    }
  }

  private static final class Host {
    static final String NAME = find();

    /** The JDK asks DNS for the host's own name, which can take seconds. So it comes last. */
    private static String find() {
      try {
        Path kernel = Path.of("/proc/sys/kernel/hostname");
        return Files.isReadable(kernel)
            ? Files.readString(kernel).strip()
            : InetAddress.getLocalHost().getHostName();
      } catch (IOException e) {
        LoggerFactory.getLogger(ThisProcess.class).warn("This host has no name: set nodeName", e);
        return "unknown";
      }
    }
  }
}
