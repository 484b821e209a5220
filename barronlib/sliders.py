"""Figures with sliders: live under a kernel, and precomputed on the static site."""

import base64
import html
import inspect
import io
import itertools
import json
import math
import os
import time
from collections.abc import Callable, Iterable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from barronlib.extras import require

__all__ = ["explore"]

MOST_FRAMES = 200
DPI = 120

# Runs whenever a slider moves. Frames are listed with the last slider changing fastest.
ON_INPUT = """let k = 0;
for (const s of this.querySelectorAll('input')) {
  const labels = JSON.parse(s.dataset.labels);
  k = k * labels.length + s.valueAsNumber;
  s.nextElementSibling.textContent = labels[s.value];
  s.setAttribute('aria-valuetext', labels[s.value]);
}
this.querySelector('img').src = JSON.parse(this.dataset.frames)[k];"""


def explore(draw: Callable[..., object], **grid: Iterable[Any]) -> None:
    """Show a figure with one slider for each keyword, which lists that slider's values.

    ``draw`` takes the same keywords and makes one pyplot figure. Its docstring is the picture's
    alternative text, and its default arguments, if they are on the grid, are where the sliders
    start. Under a kernel the figure is redrawn live. When the site is built
    (``BARRONLIB_STATIC=1``) every frame is drawn beforehand, up to 200 of them. Keep checks
    outside ``draw``, because a widget swallows exceptions.

    >>> import matplotlib.pyplot as plt
    >>> def draw(power):
    ...     "The graph of a power of t."
    ...     plt.plot(np.linspace(0, 1) ** power)
    >>> bl.explore(draw, power=[1, 2, 3])  # doctest: +ELLIPSIS
    VBox(children=(SelectionSlider(...
    """
    values = {name: list(options) for name, options in grid.items()}
    if not values or not all(values.values()):
        raise ValueError("explore needs at least one slider, and at least one value for each")
    parameters = inspect.signature(draw).parameters
    start = {}
    for name, options in values.items():
        default = parameters[name].default if name in parameters else None
        start[name] = next((i for i, v in enumerate(options) if np.array_equal(v, default)), 0)
    ipython = require("IPython.display", "notebooks")
    if os.environ.get("BARRONLIB_STATIC"):
        bundle, seconds = _static(draw, values, start)
        ipython.display(bundle, raw=True, metadata={"redraw_seconds": seconds})
    else:
        ipython.display(_live(draw, values, start))


def _render(draw: Callable[..., object], setting: dict[str, Any], **options: Any) -> bytes:
    """Call ``draw`` and take its one figure away from pyplot, as the bytes of an image."""
    before = set(plt.get_fignums())
    try:
        draw(**setting)
        made = set(plt.get_fignums()) - before
        if len(made) != 1:
            raise ValueError(f"draw must leave one new figure open (no plt.show), not {len(made)}")
        image = io.BytesIO()
        plt.figure(made.pop()).savefig(image, dpi=DPI, **options)
        return image.getvalue()
    finally:
        for number in set(plt.get_fignums()) - before:
            plt.close(number)


def _label(value: Any) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def _live(draw: Callable[..., object], values: dict[str, list[Any]], start: dict[str, int]) -> Any:
    widgets, ipython = require("ipywidgets", "notebooks"), require("IPython.display", "notebooks")
    sliders = {
        name: widgets.SelectionSlider(
            options=[(_label(value), i) for i, value in enumerate(options)],
            value=start[name],
            description=name.replace("_", " "),
            continuous_update=False,
            style={"description_width": "initial"},
        )
        for name, options in values.items()
    }

    def picture(**positions: int) -> Any:
        setting = {name: values[name][i] for name, i in positions.items()}
        png = _render(draw, setting, format="png", pil_kwargs={"compress_level": 1})
        return ipython.Image(png, alt=inspect.getdoc(draw))

    first, output = picture(**start), widgets.Output()  # drawn here, where an error is still seen
    output.append_display_data(first)

    @output.capture(clear_output=True, wait=True)  # type: ignore[untyped-decorator]
    def redraw(_: object) -> None:
        ipython.display(picture(**{name: slider.value for name, slider in sliders.items()}))

    for slider in sliders.values():
        slider.observe(redraw, "value")
    return widgets.VBox([*sliders.values(), output])


def _static(
    draw: Callable[..., object], values: dict[str, list[Any]], start: dict[str, int]
) -> tuple[dict[str, str], float]:
    """The output for the site and for print, and the median time that a frame took."""
    count = math.prod(map(len, values.values()))
    if count > MOST_FRAMES:
        raise ValueError(f"the grid has {count} frames, and a page takes at most {MOST_FRAMES}")
    frames, seconds = [], []
    for setting in itertools.product(*values.values()):
        clock = time.process_time()
        named = dict(zip(values, setting, strict=True))
        webp = _render(draw, named, format="webp", pil_kwargs={"quality": 82, "method": 2})
        frames.append("data:image/webp;base64," + base64.b64encode(webp).decode())
        seconds.append(time.process_time() - clock)
    first = np.ravel_multi_index(tuple(start.values()), [len(v) for v in values.values()])
    still = _render(draw, {name: values[name][i] for name, i in start.items()}, format="png")

    alt, controls = inspect.getdoc(draw) or "A figure with sliders", ""
    for name, options in values.items():
        labels = [_label(value) for value in options]
        now = html.escape(labels[start[name]])
        controls += (
            f"<label><span>{html.escape(name.replace('_', ' '))}</span>"
            f'<input type="range" autocomplete="off" min="0" max="{len(labels) - 1}" '
            f'value="{start[name]}" aria-valuetext="{now}" '
            f'data-labels="{html.escape(json.dumps(labels))}"><span>{now}</span></label>'
        )
    page = (
        f'<div class="explore" oninput="{ON_INPUT}" '
        f'data-frames="{html.escape(json.dumps(frames))}">'
        f'<img src="{frames[first]}" alt="{html.escape(alt)}">{controls}</div>'
    )
    bundle = {"text/html": page, "image/png": base64.b64encode(still).decode(), "text/plain": alt}
    return bundle, float(np.median(seconds))
