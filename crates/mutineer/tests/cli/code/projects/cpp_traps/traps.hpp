// Constant expressions, templates, overloads and lifetimes.
#define HOLD(counter) Guard guard(counter)

constexpr int square(int n) { return n * n; }

struct Guard {
    int &count;
    explicit Guard(int &counter) : count(counter) { ++count; }
    ~Guard() { --count; }
};

template <class T> T larger(T a, T b) { return a < b ? b : a; }

inline int kind(int) { return 1; }
inline int kind(const char *) { return 2; }

class Stack {
    int size_;
    int *top_;
public:
    Stack() : size_(1 + 1), top_(0) {}
    bool is_empty() const { return top_ == 0 && size_ > 1; }
};

template <int N> int given() { return N; }

inline int mixed(int n) {
    const int width = 2 + 1;
    int held = 0;
    HOLD(held);
    auto add = [&](int more) { return n + more + held; };
    auto flag = n > 3;
    return add(given<width>()) + sizeof(flag) + kind(0);
}

static int at_start = larger(2, 5) - 1;
