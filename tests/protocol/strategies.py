from hypothesis import settings
from hypothesis import strategies as st

quickly = settings(derandomize=True, deadline=None, max_examples=150, database=None)

_scalars = (
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=8)
)


def _nested(leaves):
    return st.recursive(
        leaves,
        lambda inner: (
            st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3)
        ),
        max_leaves=8,
    )


json_values = _nested(_scalars)
arguments = st.lists(_nested(_scalars | st.binary(max_size=8)), max_size=3)


def made_of(*pieces):
    """Byte strings that are far likelier than random ones to get deep into a parser."""
    return st.lists(st.sampled_from(pieces) | st.binary(max_size=2), max_size=10).map(b"".join)
