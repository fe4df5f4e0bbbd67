package io.l1l2.operations;

/** What a check says. */
record Verdict(Finding.Status status, String detail) {
  Finding of(String server, String check) {
    return new Finding(server, check, status, detail);
  }
}
