-- Orders whose payments do not add up to their total.
SELECT o.order_id, o.total, sum(p.amount) AS paid
FROM sales.orders.fct_orders AS o
JOIN finance.payments.fct_payments AS p ON p.order_id = o.order_id
GROUP BY o.order_id, o.total
HAVING sum(p.amount) <> o.total;
