from runebus_tumbleweed.plant import Tumbleweed

__all__ = ["Tumbleweed"]
