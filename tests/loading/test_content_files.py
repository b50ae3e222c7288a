import msgspec
import pytest

from runebus.host.content.loading import load_content
from runebus.host.content.text import FileError
from runebus_domain.kernel import ContentError, ContentFolder


class Unit(msgspec.Struct, forbid_unknown_fields=True):
    hp: int
    bonus: dict[str, int] = {}


class Army(msgspec.Struct):
    units: dict[str, Unit]

    def __post_init__(self):
        if "ghost" in self.units:
            raise ContentError("units.toml", "no ghosts")


TOML = "[knight]\nhp = 9\n\n[mage]\nhp = 3\n"


def load(folder, name, data):
    (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return load_content(ContentFolder(Army, folder))


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("units.toml", TOML),
        ("units.toml", TOML.replace("\n", "\r\n").encode("utf-8-sig")),
        ("units.toml", TOML.encode("utf-16")),
        ("units.JSON", '{"knight": {"hp": 9}, "mage": {"hp": 3}}'.encode("utf-8-sig")),
    ],
)
def test_content_loads_the_same_however_it_was_saved(tmp_path, name, data):
    (tmp_path / "._units.toml").write_bytes(b"\x00\x05")
    (tmp_path / "notes.txt").write_text("not content")
    assert load(tmp_path, name, data) == Army({"knight": Unit(9), "mage": Unit(3)})


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("units.toml", TOML.replace("3", '"x"'), 'mage.hp: expected a whole number, not "x"'),
        ("units.toml", TOML + "bonus = {a = 1, b = 1.5}", "mage.bonus.b: expected a whole number, not 1.5"),
        ("units.toml", TOML + "hpp = 1", "mage: unknown field `hpp`; the fields are: hp, bonus"),
        ("units.toml", TOML + "hp", "line 6"),
        ("units.toml", TOML.replace("mage", "ghost"), "no ghosts"),
        ("units.toml", TOML.replace("mage", "mágus").encode("latin-1"), "line 4: this is not UTF-8"),
        ("units.json", '{"knight":\n{"hp": 9,}}', "line 2"),
        ("units.json", '{"a": {"hp": 1}, "a": {"hp": 2}}', "'a' stands twice"),
        ("units.json", "[" * 100_000, "nests too deeply"),
        ("units.json", '{"a": {"hp": 99999999999999999999}}', "64 bits"),
        ("unit.toml", TOML, "expected units"),
    ],
    ids=range(11),
)
def test_an_error_names_the_file_the_place_and_the_cause(tmp_path, name, data, cause):
    with pytest.raises(FileError) as raised:
        load(tmp_path, name, data)
    assert str(raised.value).startswith(str(tmp_path / name))
    assert cause in str(raised.value)


def test_a_missing_file_or_folder_is_named(tmp_path):
    with pytest.raises(FileError, match=r"units\.toml or units\.json is missing"):
        load_content(ContentFolder(Army, tmp_path))
    with pytest.raises(FileError, match="no such folder"):
        load_content(ContentFolder(Army, tmp_path / "nowhere"))
