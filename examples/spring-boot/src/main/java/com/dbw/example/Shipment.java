package com.dbw.example;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import java.time.Instant;
import java.util.UUID;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** An order on its way. */
@Entity
@SuppressWarnings("UnusedVariable") // JPA reads the fields
public class Shipment {
  @Id
  @GeneratedValue(strategy = GenerationType.IDENTITY)
  private long id;

  @ManyToOne private Order order;

  @JdbcTypeCode(SqlTypes.JSON)
  private String address;

  private UUID tracking = UUID.randomUUID();
  private @Nullable String label;
  private Instant sentAt = Instant.now();

  @SuppressWarnings("NullAway.Init") // JPA fills the fields
  protected Shipment() {}

  Shipment(Order order, String address) {
    this.order = order;
    this.address = address;
  }

  void printLabel() {
    label = order.customer() + " " + tracking;
  }
}
