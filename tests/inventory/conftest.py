from pathlib import Path

import pytest

from runebus.host.content.project import VARIABLE


@pytest.fixture
def project_content(monkeypatch):
    """The bundled content, with gems and a few more items and offers. It holds for a new `Deployment`."""
    monkeypatch.setenv(VARIABLE, str(Path(__file__).parent / "content"))
