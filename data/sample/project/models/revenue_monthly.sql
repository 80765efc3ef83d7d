select trunc(day, 'MM') as month, sum(revenue) as revenue
from {{ ref('revenue') }}
group by 1
