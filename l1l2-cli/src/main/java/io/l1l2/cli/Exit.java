package io.l1l2.cli;

/** The exit codes, which {@link Main}'s help explains. */
final class Exit {
  static final int OK = 0;
  static final int NOT_WELL = 1;
  static final int USAGE = 2;
  static final int REDIS = 3;
  static final int NO_NAMESPACE = 4;
  static final int BUG = 70;

  private Exit() {}

  static int okIf(boolean well) {
    return well ? OK : NOT_WELL;
  }
}
