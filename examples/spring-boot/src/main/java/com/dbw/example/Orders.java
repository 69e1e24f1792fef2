package com.dbw.example;

import java.util.List;
import org.springframework.data.jpa.repository.Query;
import org.springframework.data.repository.CrudRepository;

interface Orders extends CrudRepository<Order, Long> {
  @Query("select o from Order o join fetch o.product")
  List<Order> findAllWithProducts();
}
