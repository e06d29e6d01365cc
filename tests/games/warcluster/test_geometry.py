from hypothesis import given, settings
from hypothesis import strategies as st

from games.warcluster.geometry import cell_of, locate

coordinate = st.floats(-25_000, 25_000) | st.sampled_from([-1e-9, 0, 10_000, 10_000 - 1e-9])
routes = st.lists(st.tuples(coordinate, coordinate), min_size=2, max_size=5)


@settings(derandomize=True, deadline=None)
@given(routes, st.integers(0, 200))
def test_a_fleets_place_is_the_same_until_its_next_border_or_turn(route, travel_ms):
    places = [locate(route, travel_ms, flown_ms) for flown_ms in range(travel_ms + 1)]
    for flown_ms, (cell, until_ms) in enumerate(places[:-1]):
        assert flown_ms < until_ms <= travel_ms
        assert set(places[flown_ms:until_ms]) == {(cell, until_ms)}
    assert places[-1][0] == cell_of(*route[-1])
