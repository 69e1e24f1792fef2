package com.dbw.example;

import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** Orders one of each product that the arguments name, such as {@code mug coffee}. */
@SpringBootApplication
public class ShopApplication {

  public static void main(String[] args) {
    SpringApplication.run(ShopApplication.class, args);
  }

  @Bean
  ApplicationRunner orderArguments(Shop shop) {
    return arguments -> arguments.getNonOptionArgs().forEach(sku -> shop.order("guest", sku, 1));
  }
}
