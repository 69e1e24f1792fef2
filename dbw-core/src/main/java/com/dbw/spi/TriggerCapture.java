package com.dbw.spi;

/** Capture by triggers into an audit table: its objects in the database, and its history. */
public record TriggerCapture(Installation installation, AuditLog log) {}
