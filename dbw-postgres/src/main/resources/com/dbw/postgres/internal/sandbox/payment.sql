UPDATE orders SET status = 'paid', paid_on = current_date WHERE customer_id = 7;
