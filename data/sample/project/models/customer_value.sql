select
    c.customer_id,
    c.segment,
    count(o.order_id) as orders,
    sum(o.total) as lifetime_value
from {{ source('customers', 'customer') }} c
left join {{ source('orders', 'fct_orders') }} o using (customer_id)
group by 1, 2
