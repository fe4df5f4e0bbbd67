/** What an operator needs: inspection, the change log, the bypass switch and a check of Redis. */
@SuppressWarnings({"module", "requires-automatic", "requires-transitive-automatic"})
module io.l1l2.operations {
  requires io.l1l2.bus;
  requires transitive io.l1l2.cache;

  exports io.l1l2.operations;

  // The bus reads the scripts.
  opens io.l1l2.operations to
      io.l1l2.bus;
}
