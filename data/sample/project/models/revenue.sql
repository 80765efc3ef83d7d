-- Revenue by day, in US dollars.
{{ config(materialized='table') }}

with rates as (
    select currency, day, usd_rate
    from finance.ledger.fct_fx_rates
)

select
    o.ordered_on as day,
    o.channel_id,
    count(*) as orders,
    sum(o.total * rates.usd_rate) as revenue
from sales.orders.fct_orders o
join rates on rates.currency = o.currency and rates.day = o.ordered_on
where o.status <> 'cancelled'
group by 1, 2
