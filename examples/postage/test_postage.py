import pytest
from postage import postage, total


@pytest.mark.parametrize("grams, cents", [(1, 350), (500, 350), (501, 590), (9000, 1190)])
def test_bands(grams, cents):
    assert postage(grams) == cents


def test_express():
    assert postage(100, express=True) == 525


@pytest.mark.parametrize("grams", [0, 20000])
def test_refused(grams):
    with pytest.raises(ValueError):
        postage(grams)


def test_total():
    assert total([100, 600]) == 940
    assert total([100, 600, 600]) == 1180
