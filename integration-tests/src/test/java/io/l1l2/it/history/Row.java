package io.l1l2.it.history;

/** A cached value: which key it belongs to, and how often that key had been written. */
record Row(int key, long version) {}
