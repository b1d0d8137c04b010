"""What it costs to send a parcel, in cents."""

BANDS = [(500, 350), (2000, 590), (10000, 1190)]
EXPRESS_PERCENT = 150


def postage(grams: int, express: bool = False) -> int:
    if grams <= 0:
        raise ValueError("a parcel must weigh something")
    for limit, cents in BANDS:
        if grams <= limit:
            return cents * EXPRESS_PERCENT // 100 if express else cents
    raise ValueError("too heavy")


def total(parcels: list[int]) -> int:
    """Of three parcels or more, the cheapest goes free."""
    prices = sorted(postage(grams) for grams in parcels)
    if len(prices) >= 3:
        prices = prices[1:]
    return sum(prices)
