/** A JUnit extension and AssertJ assertions for the changes that a test makes to a database. */
@NullMarked
package com.dbw.test;

import org.jspecify.annotations.NullMarked;
