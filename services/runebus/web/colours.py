"""Works out a whole legible theme from the two or three colours that a site names."""

import colorsys
import re
from typing import TypeAlias

Colour: TypeAlias = tuple[int, ...]

BLACK, WHITE = (0, 0, 0), (255, 255, 255)
# WCAG's ratio for ordinary text. We aim higher where we can, since some text stands on a faint glow.
LEGIBLE, AIM, AIM_FOR_TEXT = 4.5, 6.0, 10.0
_INKS = {"good": "#7ad9a1", "bad": "#ff8a80", "blue": "#82b4ff", "magenta": "#e29cf5", "cyan": "#7fdde6"}
_STEPS = 50


def read_colour(text: str) -> Colour:
    """Raises `ValueError`."""
    if not (found := re.fullmatch(r"#?([0-9a-fA-F]{6}|[0-9a-fA-F]{3})", text.strip())):
        raise ValueError(f'expected a colour such as "#1b4d3e", not {text[:40]!r}')
    digits = found[1] if len(found[1]) == 6 else "".join(2 * digit for digit in found[1])
    return tuple(bytes.fromhex(digits))


def css(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"


def contrast(one: Colour, other: Colour) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def ink_on(ground: Colour) -> Colour:
    """Black or white. One of them is legible on any colour."""
    return max(BLACK, WHITE, key=lambda ink: contrast(ink, ground))


def mix(start: Colour, end: Colour, share: float) -> Colour:
    return tuple(round(a + (b - a) * share) for a, b in zip(start, end, strict=True))


def palette(background: Colour, accent: Colour, text: Colour | None = None) -> dict[str, Colour]:
    """By the name of its variable in theme.css. `text` must be legible on `background`."""
    ink = ink_on(background)
    # Surfaces are lighter than the page, unless that would take contrast which the text can't spare.
    is_roomy = ink == BLACK or contrast(text or ink, mix(background, WHITE, 0.14)) >= AIM_FOR_TEXT * 0.8
    towards = WHITE if is_roomy else BLACK
    shares = (0.6, 0.3, 0.8, 0.5) if ink == BLACK else (0.05, 0.1, 0.14, 0.08)
    scale = 1 if is_roomy else 3
    surfaces = [mix(background, towards, share * scale) for share in shares]
    grounds = [background, *surfaces]

    def legible(colour: Colour, aim: float = AIM) -> Colour:
        """The nearest colour of its hue that can be read on every surface."""
        hue, lightness, saturation = colorsys.rgb_to_hls(*(part / 255 for part in colour))
        for step in range(_STEPS):
            moved = lightness + (ink[0] / 255 - lightness) * step / _STEPS
            tried = tuple(round(255 * part) for part in colorsys.hls_to_rgb(hue, moved, saturation))
            if all(contrast(tried, ground) >= aim for ground in grounds):
                return tried
        return ink

    text = text or legible(mix(ink, background, 0.1), AIM_FOR_TEXT)
    gold, on_accent = legible(accent), ink_on(accent)
    return {
        "bg": background,
        **dict(zip(("surface", "surface-2", "surface-3", "sheen"), surfaces, strict=True)),
        "glow": surfaces[2],
        "bar": surfaces[0],
        "line": mix(background, ink, 0.25),
        "text": text,
        "strong": ink,
        "muted": legible(mix(text, background, 0.35)),
        "gold": gold,
        "gold-line": mix(gold, background, 0.4),
        "accent": accent,
        "accent-2": mix(accent, WHITE if on_accent == BLACK else BLACK, 0.2),
        "on-accent": on_accent,
        **{name: legible(read_colour(colour)) for name, colour in _INKS.items()},
    }


def _luminance(colour: Colour) -> float:
    red, green, blue = (
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4
        for part in (each / 255 for each in colour)
    )
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
