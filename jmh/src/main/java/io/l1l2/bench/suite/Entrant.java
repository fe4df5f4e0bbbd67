package io.l1l2.bench.suite;

import io.l1l2.bench.contender.Role;
import java.util.Map;

/** One bar of a chart: a benchmark method, and the parameters that choose what it runs on. */
public record Entrant(String label, Role role, String method, Map<String, String> parameters) {}
