/** A small shop: products in stock, and the orders for them. */
@NullMarked
package com.dbw.example;

import org.jspecify.annotations.NullMarked;
