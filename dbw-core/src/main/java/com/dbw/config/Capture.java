package com.dbw.config;

/** How changes are captured. */
public enum Capture {
  TRIGGER,
  LOGICAL
}
