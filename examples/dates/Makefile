test: test_dates
	./test_dates

test_dates: dates.c dates.h test_dates.c
	$(CC) $(CFLAGS) -o $@ dates.c test_dates.c

.PHONY: test
