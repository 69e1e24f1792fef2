package com.dbw.example;

import jakarta.persistence.EntityManager;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Sends orders off. */
@Service
@Transactional
public class Shipping {
  private final EntityManager entities;

  Shipping(EntityManager entities) {
    this.entities = entities;
  }

  /** Ships an order to an address, which is a JSON document. */
  public void ship(Order order, String address) {
    Shipment shipment = new Shipment(entities.find(Order.class, order.id()), address);
    entities.persist(shipment);
    shipment.printLabel();
  }
}
