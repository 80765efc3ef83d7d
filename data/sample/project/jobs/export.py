"""Sends one day's orders to the accountants as CSV."""

import argparse

from pyspark.sql import SparkSession


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("day")
    parser.add_argument("target")
    args = parser.parse_args()

    # The cluster's settings choose the catalog.
    spark = SparkSession.builder.appName("export-orders").getOrCreate()
    orders = spark.table("orders.fct_orders")
    payments = spark.table("finance.payments.fct_payments")

    paid = orders.where(orders.ordered_on == args.day).join(payments, "order_id")
    paid.select("order_id", "total", "amount", "method").write.csv(args.target, header=True)


if __name__ == "__main__":
    main()
