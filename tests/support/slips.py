"""A finger that slips: presses on one spot, whatever is there by then."""

import time


async def slip(control, gap_ms=200, *, presses=2, touch=False, between=None):
    """The presses are stamped `gap_ms` apart, whatever the load. `between` is awaited after the first."""
    await control.hover()
    box = await control.bounding_box()
    session, start = await control.page.context.new_cdp_session(control.page), time.time()
    for press in range(presses):
        # No hand hits the same pixel twice.
        spot = {"x": box["x"] + box["width"] / 2 + 3 * (press % 2), "y": box["y"] + box["height"] / 2}
        stamp = {"timestamp": start + press * gap_ms / 1000}
        if touch:
            for kind, points in (("touchStart", [spot]), ("touchEnd", [])):
                await session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, **stamp})
        else:
            for kind in ("mousePressed", "mouseReleased"):
                click = {"type": kind, "button": "left", "clickCount": 1}
                await session.send("Input.dispatchMouseEvent", click | spot | stamp)
        if between and not press:
            await between()
    await session.detach()
