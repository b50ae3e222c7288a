"""A project's own files, over the bundled content."""

import pytest

from runebus.errors import RunebusError
from runebus.features.ledger.service import SERVICE
from runebus.host.content import loading
from runebus.host.content.catalogue import Catalogue
from runebus.host.content.loading import installed_files, load_content, load_installed
from runebus_domain import ledger
from runebus_domain.ledger import CONTENT


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setenv("RUNEBUS_CONTENT", str(tmp_path))

    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)

    return write


def test_a_file_is_added_to_the_bundled_ones_or_replaces_one_whatever_its_suffix(write):
    write("ledger/currencies.toml", '[gems]\nname = "Gems"')
    content = load_installed("ledger", CONTENT)
    assert (list(content.currencies), content.terms) == (["gems"], load_content(CONTENT).terms)
    write("ledger/terms.json", '{"starting_runes": 7, "claim_below": 1, "claim_runes": 1, "daily_loot": 1}')
    assert load_installed("ledger", CONTENT).terms.starting_runes == 7
    assert list(installed_files("ledger", CONTENT)) == ["currencies.toml", "terms.json"]


@pytest.mark.parametrize(
    "name",
    ["leger/currencies.toml", "currencies.toml", "ledger/currencies.toml.txt", "ledger/curencies.toml"],
)
def test_a_file_that_would_have_no_effect_is_refused_by_its_path(write, tmp_path, name):
    write(name, '[gems]\nname = "Gems"')
    with pytest.raises(RunebusError) as caught:
        Catalogue([SERVICE]).check_project(())
    assert str(tmp_path / name.partition("/")[0]) in str(caught.value)


def test_a_folder_for_a_service_that_is_left_out_and_a_note_are_let_be(write):
    write("rewards/streaks.toml", "")
    write("README.md", "Ours.")
    write("ledger/currencies.toml", '[gems]\nname = "Gems"')
    catalogue = Catalogue([SERVICE])
    catalogue.check_project(["rewards"])
    assert b"Gems" in catalogue.blob("ledger")


def test_content_that_one_thread_is_reading_is_there_for_another(monkeypatch):
    bundled, load, seen = loading.BundledContent({"ledger": ledger.CONTENT}), loading.load_installed, []

    def interrupted(*arguments):
        monkeypatch.setattr(loading, "load_installed", load)
        seen.append(bundled["ledger"])
        return load(*arguments)

    monkeypatch.setattr(loading, "load_installed", interrupted)
    assert [bundled["ledger"]] == seen
