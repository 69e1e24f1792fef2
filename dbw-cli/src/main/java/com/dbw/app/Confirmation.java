package com.dbw.app;

/** A question that must be answered with yes, on standard input or by {@code -y}. */
final class Confirmation {
  private Confirmation() {}

  static boolean isGiven(String question, Arguments arguments, Console console) {
    return arguments.has(Flag.YES)
        || console.ask(question + " [y/N]").orElse("").matches("(?i)y|yes");
  }
}
