version: 2

sources:
  - name: orders
    database: sales
    schema: orders
    tables:
      - name: fct_orders
      - name: fct_order_lines
      - name: fct_returns

  - name: customers
    database: sales
    schema: customers
    tables:
      - name: customer
        identifier: dim_customer

  - name: payments
    database: finance
    schema: payments
    tables:
      - name: fct_payments
