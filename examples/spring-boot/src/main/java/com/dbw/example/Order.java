package com.dbw.example;

import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.Table;
import java.math.BigDecimal;

/** A customer's order of one product. */
@Entity
@Table(name = "orders")
public class Order {
  @Id
  @GeneratedValue(strategy = GenerationType.IDENTITY)
  private long id;

  @ManyToOne
  @JoinColumn(name = "sku")
  private Product product;

  @Enumerated(EnumType.STRING)
  private Status status = Status.PLACED;

  private String customer;
  private int quantity;
  private BigDecimal total;

  /** How far an order has come. */
  public enum Status {
    PLACED,
    CANCELLED
  }

  @SuppressWarnings("NullAway.Init") // JPA fills the fields
  protected Order() {}

  Order(String customer, Product product, int quantity) {
    this.customer = customer;
    this.product = product;
    this.quantity = quantity;
    this.total = product.take(quantity);
  }

  public long id() {
    return id;
  }

  public String customer() {
    return customer;
  }

  public BigDecimal total() {
    return total;
  }

  void cancel() {
    if (status == Status.PLACED) {
      status = Status.CANCELLED;
      product.putBack(quantity);
    }
  }
}
