import re

from booktools import ROOT


def test_the_example_runs_and_does_what_it_says():
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)
    printed = []
    exec(example, {"print": printed.append})
    bounds, error = printed
    assert 0.99 * bounds.upper < bounds.lower <= bounds.upper
    assert 0 < error < 0.05
