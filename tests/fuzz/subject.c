/* A little of everything that the resolver reads, in few bytes. It is C and C++, and never runs. */
#include <sys/sdt.h>

#define KEPT __attribute__((noinline, used))

enum colour {
    RED = 1,
    GREEN = 2,
    BLUE = 4
};

struct pair {
    int low;
    long high;
};

struct node {
    struct node *next;
    const char *name;
    char tag[6];
    enum colour colour;
    int small : 5;
    unsigned flag : 1;
    union {
        float ratio;
        double mean;
    };
    long double precise;
    __int128 wide;
    short grid[2][2];
    struct pair pair;
    const char **words;
};

volatile long total;

static inline __attribute__((always_inline)) int weigh(const struct node *node, int scale)
{
    int weight = node->small * scale;
    total += weight;
    return weight;
}

static KEPT struct pair split(struct pair pair, int by)
{
    pair.low /= by;
    pair.high += total;
    return pair;
}

static KEPT int choose(int which)
{
    switch (which) {
    case 0:
        total ^= 3;
        break;
    case 1:
        total += 5;
        break;
    case 2:
        total *= 7;
        break;
    case 3:
        total >>= 1;
        break;
    case 4:
        return choose((int)total);
    }
    return (int)total;
}

KEPT int visit(struct node *node, const char *label, int depth) // NOLINT(*missing-prototypes)
{
    int sum = 0;
    for (int i = 0; i < depth && node; i++) {
        STAP_PROBE2(tree, step, i, node->name);
        sum += weigh(node, i) + *label;
        node = node->next;
    }
    return choose(sum);
}

#ifdef __cplusplus
namespace shop
{
template <typename Item> struct Cart : pair {
    Item last;
    KEPT int add(const Item &item)
    {
        return low += item + last;
    }
};
template struct Cart<int>;
} /* namespace shop */

extern "C" int start(struct node *root);
#endif

KEPT int start(struct node *root) // NOLINT(*missing-prototypes)
{
    return visit(root, "root", weigh(root, 3)) + split(root->pair, root->small).low;
}
