select
    l.product_id,
    count(r.return_id) / count(*) as return_rate
from {{ source('orders', 'fct_order_lines') }} l
left join {{ source('orders', 'fct_returns') }} r using (order_id, product_id)
group by 1
