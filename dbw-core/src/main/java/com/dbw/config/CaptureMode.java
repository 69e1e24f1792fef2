package com.dbw.config;

/** How changes are captured. */
public enum CaptureMode {
  TRIGGER,
  LOGICAL
}
