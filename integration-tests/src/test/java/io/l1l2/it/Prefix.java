package io.l1l2.it;

import org.redisson.config.NameMapper;

/** The name mapper of an application that keeps all its Redis keys under one prefix. */
public final class Prefix implements NameMapper {
  private static final String PREFIX = "app:";

  @Override
  public String map(String name) {
    return PREFIX + name;
  }

  @Override
  public String unmap(String name) {
    return name.substring(PREFIX.length());
  }
}
