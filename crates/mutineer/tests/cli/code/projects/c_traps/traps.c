/* Code whose mutants would change their meaning if a combined build were careless. */
#include <string.h>

#define FIVE 2 + 3
#define QUOTED(x) #x
#define TWICE(x) ((x) + (x))
#define BUMP_BOTH(a, b) a++; b++
#define DECLARE(name, value) int name = value
#define EXPORT(type) __attribute__((visibility("default"))) type
#define EACH(i, n) for (i = 0; i < n; i++)

enum { SMALL = 1 + 2, LARGE = 9 };
struct bits { unsigned low : 1 + 1; };
struct point { int x, y; };
static const int primes[] = {2, 3 + 2};

EXPORT(int) macros(int n) {
    int a = 0, b = 0, i;
    DECLARE(c, n + 1);
    if (n > 9) BUMP_BOTH(a, b);
    EACH(i, 2) { a += TWICE(b++); }
    return FIVE * c + a + b + (int)strlen(QUOTED(n - 1));
}

int constants(int n) {
    static int start = 4 * 2;
    struct bits two = {0};
    two.low = n;
    switch (n) {
    case SMALL + 1: return primes[1] + start;
    default: return (int)two.low;
    }
}

int types(int a, unsigned b, double c) {
    long wide = a - b;
    double half = a / 2 + c;
    return (wide > 0) + (half > 1.5);
}

int pointers(const char *text, const char *end) {
    const char *at = text;
    if (at == 0) return -1;
    if (at < end) at += 1;
    return (int)(end - at);
}

int lifetimes(int n) {
    struct point *point;
    point = &(struct point){n + 1, 2};
    n = ({ int inner = point->x; inner * 2; });
    return n + point->y;
}

int lines(int n) {
    n = n +
        __LINE__;
#if 0
    n = n * 77;
#else
    n = n
#ifdef __GNUC__
        + 1
#endif
        ;
#endif
    return n + __LINE__ - (int)strlen(__FILE__);
}

#define CHECK(condition) if (!(condition)) return 1
int main(void) { // mutineer: off
    const char *word = "abc";
    CHECK(macros(1) == 28);
    CHECK(constants(4) == 13 && constants(7) == 3);
    CHECK(types(1, 2, 1.25) == 1 && types(4, 4, 0) == 1);
    CHECK(pointers(word, word + 3) == 2 && pointers(0, 0) == -1);
    CHECK(lifetimes(2) == 8);
    CHECK(lines(1) == 119);
    return 0;
}
