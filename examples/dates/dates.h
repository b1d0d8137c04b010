#ifndef DATES_H
#define DATES_H

int is_leap_year(int year);

/* 0 if there is no such month. */
int days_in_month(int year, int month);

/* From 1 for the first of January, or -1 if there is no such date. */
int day_of_year(int year, int month, int day);

/* From 0 for Monday, or -1 if there is no such date. */
int weekday(int year, int month, int day);

#endif
