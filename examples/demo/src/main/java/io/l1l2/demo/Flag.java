package io.l1l2.demo;

/** A feature flag. Each flip makes a new revision, so an old copy never passes for the newest. */
record Flag(boolean enabled, int revision) {
  Flag flipped() {
    return new Flag(!enabled, revision + 1);
  }
}
