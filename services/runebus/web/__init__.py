"""The players' shell, the operators' console, their theme and the JavaScript client."""

from pathlib import Path

WEB = Path(__file__).parent
