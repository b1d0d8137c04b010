#include "traps.hpp"

int main() {
    char room[square(3)];
    return !(sizeof room == 9 && larger(1.5, 0.5) == 1.5 && Stack().is_empty() && mixed(4) == 10 && at_start == 4);
}
