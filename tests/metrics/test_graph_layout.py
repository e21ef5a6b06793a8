from hypothesis import given
from hypothesis import strategies as st

from mtgraph.report.layout import laid_out


@given(st.lists(st.sets(st.integers(0, 11), max_size=3), min_size=1, max_size=12))
def test_no_box_lies_on_another_or_on_an_edge(wanted):
    parents = {str(n): {str(p) for p in own if p < n} for n, own in enumerate(wanted)}
    places, routes = laid_out(parents)
    assert set(routes) == {(parent, child) for child, own in parents.items() for parent in own}

    def boxes_at(column, row):
        return [box for box, (x, y) in places.items() if abs(x - column) < 0.5 and y == round(row)]

    assert all(boxes_at(*place) == [box] for box, place in places.items())
    for (parent, child), bends in routes.items():
        assert places[parent][1] < places[child][1]
        passed = set(range(places[parent][1] + 1, places[child][1]))
        assert {round(row) for _, row in bends} == passed
        assert not any(boxes_at(*bend) for bend in bends)
