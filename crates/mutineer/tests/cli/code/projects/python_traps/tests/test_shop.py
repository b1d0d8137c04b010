import subprocess
import sys

import pytest
import shop


@pytest.fixture(scope="module")
def cart():
    return shop.Cart()


def test_only_fills_the_cache_and_the_fixture(cart):
    shop.cached()


def test_sees_the_cache():
    assert shop.cached() == 42


def test_sees_the_fixture(cart):
    assert list(cart.items()) == [0]


def test_sees_the_import():
    assert shop.RATES == {"book": 2}


@pytest.mark.parametrize("n", range(shop.Cart.MOST))
def test_decorated(n):
    assert shop.successor(n) == 2 * n + 2


def test_logs():
    assert shop.logged(1) == 1


def test_another_process():
    command = [sys.executable, "-S", "-c", "import shop; print(shop.greeting())"]
    assert subprocess.check_output(command) == b"3\n"
