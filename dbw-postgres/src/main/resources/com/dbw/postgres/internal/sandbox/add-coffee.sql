INSERT INTO cart_item (customer_id, product_id, quantity) VALUES (7, 1, 1);
