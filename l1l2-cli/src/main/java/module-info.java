/** The command line for operators. It has no API. */
@SuppressWarnings({"module", "requires-automatic"})
module io.l1l2.cli {
  requires ascii.table;
  requires info.picocli;
  requires io.l1l2.bus;
  requires io.l1l2.operations;
  requires java.logging;
  requires tools.jackson.databind;

  opens io.l1l2.cli to
      info.picocli,
      tools.jackson.databind;
}
