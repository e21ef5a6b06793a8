from hypothesis import given, settings
from hypothesis import strategies as st

from mtgraph.text.normalize import normalize_line, normalize_lines

AWKWARD = (
    " aäe\u0301\u00a0\u3000\u2003\u00ad\t\x1b\ufeff\ufdd0\U0010ffff\U0010ff00\u200dक\u093c\u0958"
)


@settings(max_examples=300)
@given(st.text(AWKWARD, max_size=6) | st.text(st.characters(codec="utf-8", max_codepoint=0x3100)))
def test_one_line_is_normalised_as_it_is_among_many(line):
    assert [normalize_line(line)] == normalize_lines([line])
