package com.dbw.config;

/** When {@code limit} operations are stored, all but the newest {@code minimum} are deleted. */
public record Retention(long limit, long minimum) {}
