-- Runs at 05:00 UTC, after the staging load.
USE sales.orders;

MERGE INTO fct_orders t
USING sales.staging.stg_orders s ON t.order_id = s.order_id
WHEN MATCHED THEN
    UPDATE SET status = s.status, total = s.total, updated_at = s.loaded_at
WHEN NOT MATCHED THEN
    INSERT (order_id, customer_id, total, currency, status, ordered_on)
    VALUES (s.order_id, s.customer_id, s.total, s.currency, s.status, s.ordered_on);
