BEGIN;

INSERT INTO orders (customer_id, total)
SELECT 7, sum(quantity * price)
FROM cart_item JOIN product ON product.id = product_id
WHERE customer_id = 7;

INSERT INTO order_line (order_id, product_id, quantity, price)
SELECT currval('orders_id_seq'), product_id, quantity, price
FROM cart_item JOIN product ON product.id = product_id
WHERE customer_id = 7
ORDER BY product_id;

UPDATE product SET stock = stock - quantity
FROM cart_item
WHERE product.id = product_id AND customer_id = 7;

DELETE FROM cart_item WHERE customer_id = 7;

COMMIT;
