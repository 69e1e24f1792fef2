package com.dbw.example;

import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Takes and cancels orders. */
@Service
@Transactional
public class Shop {
  private final Products products;
  private final Orders orders;

  Shop(Products products, Orders orders) {
    this.products = products;
    this.orders = orders;
  }

  /** Places an order, and takes its items from the stock. */
  public Order order(String customer, String sku, int quantity) {
    return orders.save(new Order(customer, products.findById(sku).orElseThrow(), quantity));
  }

  /** Cancels an order, and puts its items back. */
  public void cancel(long order) {
    orders.findById(order).orElseThrow().cancel();
  }
}
