#include <assert.h>
#include "dates.h"

int main(void) {
    assert(is_leap_year(2024));
    assert(!is_leap_year(2023));
    assert(!is_leap_year(1900));
    assert(is_leap_year(2000));

    assert(days_in_month(2023, 1) == 31);
    assert(days_in_month(2023, 2) == 28);
    assert(days_in_month(2024, 2) == 29);
    assert(days_in_month(2023, 4) == 30);
    assert(days_in_month(2023, 13) == 0);

    assert(day_of_year(2023, 1, 1) == 1);
    assert(day_of_year(2024, 3, 1) == 61);
    assert(day_of_year(2023, 12, 31) == 365);
    assert(day_of_year(2023, 2, 29) == -1);

    assert(weekday(2024, 1, 1) == 0);
    assert(weekday(1969, 7, 20) == 6);
    assert(weekday(2000, 2, 29) == 1);
    assert(weekday(2023, 4, 31) == -1);
    return 0;
}
