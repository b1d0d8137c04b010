#include "dates.h"

int is_leap_year(int year) {
    return (year % 4 == 0 && year % 100 != 0) || year % 400 == 0;
}

int days_in_month(int year, int month) {
    if (month < 1 || month > 12)
        return 0;
    if (month == 2)
        return 28 + is_leap_year(year);
    if (month == 4 || month == 6 || month == 9 || month == 11)
        return 30;
    return 31;
}

static int is_date(int year, int month, int day) {
    return year >= 1 && day >= 1 && day <= days_in_month(year, month);
}

int day_of_year(int year, int month, int day) {
    int total = day;
    if (!is_date(year, month, day))
        return -1;
    for (int earlier = 1; earlier < month; earlier++)
        total += days_in_month(year, earlier);
    return total;
}

int weekday(int year, int month, int day) {
    int past = year - 1;
    int leap_days = past / 4 - past / 100 + past / 400;
    if (!is_date(year, month, day))
        return -1;
    return (past + leap_days + day_of_year(year, month, day) - 1) % 7;
}
