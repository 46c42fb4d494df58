// Groups, joins and combines structs from Parquet files. groups/grouping.py has each job in SQL.

#include <algorithm>
#include <string>

#include "cpp/digest.h"
#include "joist/io/files.h"
#include "joist/model/library/joins.h"

using namespace joist;
using namespace joist::bench;
using std::int64_t;

namespace {

struct Order {
  int64_t customer;
  int64_t quantity;
  int64_t price;
  std::string country;
};

struct Customer {
  int64_t id;
  int64_t discount;
  std::string segment;
};

int64_t Worth(const Order& order) { return order.quantity * order.price + order.country.size(); }
int64_t Worth(const Customer& customer) { return customer.discount + customer.segment.size(); }

template <class T>
int64_t Worth(const Iterable<T>& values) {
  int64_t total = 0;
  for (const T& value : values) total += Worth(value);
  return total;
}

struct Summarize {
  struct Summary {
    int64_t orders = 0;
    int64_t worth = 0;
    int64_t top_price = 0;
  };

  Summary Create() const { return {}; }
  void Add(Summary& summary, const Order& order) const {
    Merge(summary, {1, Worth(order), order.price});
  }
  void Merge(Summary& summary, const Summary& other) const {
    summary.orders += other.orders;
    summary.worth += other.worth;
    summary.top_price = std::max(summary.top_price, other.top_price);
  }
  int64_t Extract(const Summary& summary) const {
    return summary.orders + summary.worth + summary.top_price;
  }
};

template <class T>
auto ReadKeyed(Pipeline& p, const std::string& path, int64_t T::* key) {
  return p | ReadParquet<T>({.path = path}) |
         Map([key](T&& row) { return KV<int64_t, T>{row.*key, std::move(row)}; });
}

PCollection<Result> Job(Pipeline& p) {
  const auto job = p.options().Require("job", "GroupByKey, Combine, CoGroupByKey or InnerJoin");
  const auto orders_path = p.options().Require("orders", "A Parquet file");
  const auto customers_path = p.options().Require("customers", "A Parquet file, for the joins");

  const auto orders = ReadKeyed(p, orders_path, &Order::customer);
  if (job == "GroupByKey") {
    return orders | GroupByKey() |
           Map([](const auto& group) { return Result{group.key, Worth(group.value)}; });
  }
  if (job == "Combine") {
    return orders | CombinePerKey(Summarize()) |
           Map([](const auto& summary) { return Result{summary.key, summary.value}; });
  }
  const auto customers = ReadKeyed(p, customers_path, &Customer::id);
  if (job == "CoGroupByKey") {
    return CoGroupByKey(orders, customers) | Map([](const auto& group) {
             const auto& [its_orders, its_customers] = group.value;
             return Result{group.key, Worth(its_orders) + Worth(its_customers)};
           });
  }
  if (job == "InnerJoin") {
    return InnerJoin(orders, customers) | Map([](const auto& pair) {
             return Result{pair.key, Worth(pair.value.left) + Worth(pair.value.right)};
           });
  }
  throw UsageError("there is no job " + job);
}

}  // namespace

int main(int argc, char** argv) {
  return Main(argc, argv, [](Pipeline& p) {
    Job(p) | Digest();
    return RunAndPrintDigest(p);
  });
}
