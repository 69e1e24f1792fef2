BEGIN;
INSERT INTO cart_item (customer_id, product_id, quantity) VALUES (7, 2, 1);
COMMIT;

UPDATE cart_item SET quantity = 2 WHERE customer_id = 7 AND product_id = 2;
