package com.dbw;

/** What a source reports: a change, or a notice about what it can and cannot see. */
public sealed interface Event permits Operation, Notice {}
