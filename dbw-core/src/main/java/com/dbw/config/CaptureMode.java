package com.dbw.config;

/** How changes are captured. */
public enum CaptureMode {
  /** By triggers, which keep a history and know who wrote. */
  TRIGGER,
  /** From the database's logical stream. */
  LOGICAL,
  /** From the write-ahead log of a server at default settings, with nothing installed. */
  WAL
}
