package com.dbw.render;

import com.dbw.Operation;

/** The colours. Each only reinforces what the characters already say. */
enum Color {
  PLAIN(""),
  FAINT("\033[2m"),
  BOLD("\033[1m"),
  OLD("\033[31m"),
  NEW("\033[32m"),
  CHANGE("\033[33m"),
  FRAME("\033[36m");

  static final String RESET = "\033[0m";

  final String code;

  Color(String code) {
    this.code = code;
  }

  static Color of(Operation.Kind kind) {
    return switch (kind) {
      case INSERT -> NEW;
      case UPDATE -> CHANGE;
      case DELETE, TRUNCATE -> OLD;
    };
  }

  void write(StringBuilder to, String text, boolean colored) {
    if (colored && this != PLAIN) {
      to.append(code).append(text).append(RESET);
    } else {
      to.append(text);
    }
  }
}
