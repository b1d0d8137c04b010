import functools
import logging

RATES = {}


def register(name, rate=1 + 1):
    RATES[name] = rate


register("book")


def doubled(function):
    def wrapper(n):
        return function(n) * 2

    return wrapper


@doubled
def successor(n):
    return n + 1


@functools.cache
def cached():
    return 6 * 7


def greeting():
    return 3


def logged(n):
    logging.warning("%d left", n)
    return n


class Cart:
    MOST = 3

    def __init__(self):
        self.__items = 0

    def items(self):
        yield self.__items
