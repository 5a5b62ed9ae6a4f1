/* A small program for tools/demo to trace. It prints nothing about its orders, and place_order
 * is inlined, so it has no symbol either. */
#include <stdio.h>

struct customer {
    const char *name;
};

struct item {
    const char *name;
    int price;
};

struct order {
    long id;
    const struct customer *customer;
    struct item items[2];
};

static volatile int revenue;

static inline void place_order(const struct order *order, int quantity)
{
    revenue += quantity * (order->items[0].price + order->items[1].price);
}

int main(void)
{
    static const struct customer bakery = {"Corner Bakery"};
    static const struct customer library = {"Town Library"};
    static const struct order orders[] = {
        {1001, &bakery, {{"flour", 420}, {"yeast", 95}}},
        {1002, &library, {{"paper", 610}, {"glue", 240}}},
        {1003, NULL, {{"chalk", 130}, {"string", 75}}},
    };
    for (volatile int i = 0; i < 3; i++)
        place_order(&orders[i], 2 * i + 1);
    printf("revenue: %d\n", revenue);
    return 0;
}
