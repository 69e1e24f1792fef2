package com.dbw.app;

import java.util.List;

/** {@code dbw purge}, which is {@code dbw -p} as a command. */
final class PurgeCommand implements Command {
  @Override
  public String name() {
    return "purge";
  }

  @Override
  public String operands() {
    return "TARGET";
  }

  @Override
  public String summary() {
    return "Removes all that dbw created, history too. It asks first.";
  }

  @Override
  public List<Flag> flags() {
    return Flag.all(Flag.TARGETS, List.of(Flag.YES));
  }

  @Override
  public List<String> examples() {
    return List.of("dbw purge -c shop.yml -y");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    return PurgeAction.run(arguments, console);
  }
}
