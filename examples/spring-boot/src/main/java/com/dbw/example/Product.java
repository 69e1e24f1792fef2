package com.dbw.example;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Version;
import java.math.BigDecimal;

/** Something that the shop sells. */
@Entity
public class Product {
  @Id private String sku = "";
  private BigDecimal price = BigDecimal.ZERO;
  private int stock;
  @Version private long version;

  protected Product() {}

  /** Takes items from the stock, and returns their price. */
  BigDecimal take(int quantity) {
    if (quantity > stock) {
      throw new IllegalStateException("Only " + stock + " of " + sku + " in stock.");
    }
    stock -= quantity;
    return price.multiply(BigDecimal.valueOf(quantity));
  }

  void putBack(int quantity) {
    stock += quantity;
  }
}
