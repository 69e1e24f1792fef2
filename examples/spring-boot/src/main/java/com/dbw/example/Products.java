package com.dbw.example;

import org.springframework.data.repository.CrudRepository;

interface Products extends CrudRepository<Product, String> {}
