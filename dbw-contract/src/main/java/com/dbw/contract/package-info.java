/** The tests that every source of changes passes. Implement the contracts that apply to yours. */
@NullMarked
package com.dbw.contract;

import org.jspecify.annotations.NullMarked;
