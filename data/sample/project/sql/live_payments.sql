-- What was captured in the last hour, straight from the stream.
SELECT count(*) AS payments, sum(amount) AS amount
FROM streaming.`lkc-4x9k2`.payments
WHERE captured_at > current_timestamp() - INTERVAL 1 HOUR;
