package io.l1l2.demo;

import java.io.IOException;

/** A node in a process of its own, so that the demo can freeze it. It serves no requests. */
public final class Bystander {
  private Bystander() {}

  /** Takes the node's name and Redis's URI. Prints a line once it is up, and runs until killed. */
  public static void main(String[] args) throws IOException {
    try (var node = new Service(args[0], args[1], new FlagTable())) {
      System.out.println(node.name);
      var unused = System.in.read();
    }
  }
}
