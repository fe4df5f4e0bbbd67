package io.l1l2.it.behind;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The commands in the docs. */
final class Page {
  private Page() {}

  /** The page's code from the given words to the end of their block. */
  static String code(String page, String start) throws IOException {
    Matcher code =
        Pattern.compile("(?m)^" + start + "[^`]*")
            .matcher(Files.readString(Path.of("../docs", page)));
    assertThat(code.find()).as("%s has %s", page, start).isTrue();
    return code.group().strip();
  }
}
