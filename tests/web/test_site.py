import base64
import hashlib
import itertools
import os
import re

import pytest
from litestar import Litestar
from litestar.testing import TestClient

from runebus.cli.project import use_project_file
from runebus.errors import RunebusError
from runebus.gateway.http.request import GatewayRequest, answer_failure
from runebus.gateway.http.routes.files import page_routes
from runebus.host.deployment import Deployment
from runebus.web import WEB
from runebus.web.colours import LEGIBLE, contrast, palette
from runebus.web.site import read_site

NAME = 'name = "Tides"\n'
BROWSER = {"accept": "text/html,*/*"}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def served(folder):
    routes = page_routes(Deployment([], {}), read_site(folder))
    app = Litestar(
        routes,
        request_class=GatewayRequest,
        exception_handlers={Exception: answer_failure},
        openapi_config=None,
        logging_config=None,
    )
    return TestClient(app)


def test_our_pages_take_the_sites_name_and_pictures_and_its_text_stays_text(tmp_path):
    settings = 'name = "<b>A & B</b>"\nlogo = ".\\\\art\\\\my logo.svg"\n[colors]\nbackground = "FFF"\n'
    files = {"site.toml": settings.encode("utf-16"), "art/my logo.svg": "<svg/>", "style.css": "", ".env": ""}
    with served(write(tmp_path, files)) as client:
        for path in ("/", "/console/"):
            page = client.get(path).text
            assert "<title>&lt;b&gt;A &amp; B&lt;/b&gt;" in page
            assert page.count("ui/site/art/my%20logo.svg") == 2
            assert not re.search("rune|<b>", page, re.IGNORECASE)
        assert "ui/site/style.css" in client.get("/").text
        assert "--bg: #ffffff;" in client.get("/ui/colours.css").text
        assert "sandbox" in client.get("/ui/site/art/my%20logo.svg").headers["content-security-policy"]
        for private in ("rune.svg", "site/.env", "site/site.toml"):
            assert client.get(f"/ui/{private}").status_code == 404


def test_pages_come_in_their_files_order_and_link_to_each_other(tmp_path):
    pages = {
        "10-Terms of Use.md": "Be kind.",
        "2-about.md": "# Us\n\n[terms](<10-Terms of Use.md>)",
        "a.md": "",
    }
    site = read_site(write(tmp_path, {"site.toml": NAME} | {f"pages/{k}": v for k, v in pages.items()}))
    titles = [(name, page.title) for name, page in site.pages.items()]
    assert titles == [("about", "Us"), ("terms-of-use", "Terms of use"), ("a", "A")]
    assert site.pages["about"].body == [("p", {}, [("a", {"href": "#/pages/terms-of-use"}, ["terms"])])]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "expected a site.toml or an index.html"),
        ({"site.toml": ""}, "site.toml: .*name"),
        ({"site.toml": 'name = " "'}, "site.toml: name: expected some text"),
        ({"site.toml": NAME + 'lgo = "a"'}, "site.toml: .*lgo.*logo"),
        ({"site.toml": NAME + 'logo = "../a.png"', "b.png": ""}, "site.toml: logo: .*there are: b.png"),
        ({"site.toml": NAME + '[colours]\naccent = "red;}"'}, "site.toml: colours.accent: expected a colour"),
        ({"site.toml": NAME + '[colours]\ntext = "#333"'}, "site.toml: colours.text: its contrast .* is 1.4"),
        ({"site.toml": NAME + 'allow = ["*"]', "index.html": ""}, "site.toml: allow: expected a site"),
        ({"site.toml": NAME, "pages/a.md": "![](gone.png)"}, "a.md: .* has no pages/gone.png"),
        ({"site.toml": NAME, "pages/a.md": "", "pages/1-A.md": ""}, "another page is called a"),
        ({"site.toml": NAME, "pyproject.toml": ""}, "files are all public"),
        ({"index.html": "", "v1/a.js": ""}, "v1/a.js: the gateway has this path"),
    ],
)
def test_a_mistake_is_refused_with_its_file_and_key(tmp_path, files, message):
    with pytest.raises(RunebusError, match=message):
        read_site(write(tmp_path, files))


def test_links_are_followed_within_the_folder_and_no_further(tmp_path):
    folder = write(tmp_path / "site", {"..data/site.toml": NAME, "..data/pages/a.md": ""})
    for name in ("site.toml", "pages"):
        (folder / name).symlink_to(f"..data/{name}")
    assert list(read_site(folder).pages) == ["a"]
    (folder / "up").symlink_to(tmp_path)
    with pytest.raises(RunebusError, match="up: this link leads out"):
        read_site(folder)


def test_every_colour_of_text_is_legible_on_every_surface_whatever_the_site_names():
    variables = set(re.findall(r"--([\w-]+):", (WEB / "ui/theme.css").read_text()))
    for background in itertools.product((0, 70, 118, 180, 255), repeat=3):
        grey = (150,) * 3 if contrast((150,) * 3, background) >= LEGIBLE else None
        for accent, text in ((background, None), ((200, 30, 60), grey)):
            colours = palette(background, accent, text)
            inks = ("text", "strong", "muted", "gold", "good", "bad", "blue", "magenta", "cyan")
            grounds = ("bg", "surface", "surface-2", "surface-3", "sheen", "glow", "bar")
            pairs = [*itertools.product(inks, grounds), ("on-accent", "accent"), ("on-accent", "accent-2")]
            assert min(contrast(colours[a], colours[b]) for a, b in pairs) >= LEGIBLE, (background, accent)
            assert colours.keys() <= variables


def test_a_whole_client_is_served_with_a_policy_that_lets_its_own_inline_script_run(tmp_path):
    index = "<script>\r\nif (1 < 2) go()\r\n</script><script src=assets/a.mjs></script>"
    files = {
        "index.html": index,
        "assets/a.mjs": "",
        "play/a.wasm": "",
        "about.html": "us",
        ".git/config": "",
    }
    files["site.toml"] = NAME + 'allow = ["https://CDN.example.com/"]'
    with served(write(tmp_path, files)) as client:
        home = client.get("/")
        inline = base64.b64encode(hashlib.sha256(b"\nif (1 < 2) go()\n").digest()).decode()
        scripts = f"script-src 'self' https://cdn.example.com 'wasm-unsafe-eval' 'sha256-{inline}';"
        assert (home.text, scripts in home.headers["content-security-policy"]) == (index, True)
        assert "javascript" in client.get("/assets/a.mjs").headers["content-type"]
        assert client.get("/play/a.wasm").headers["content-type"] == "application/wasm"
        assert [client.get(path, headers=BROWSER).text for path in ("/table/7", "/about")] == [index, "us"]
        assert client.get("/v1/nothing", headers=BROWSER).status_code == 404
        (tmp_path / "assets/a.mjs").unlink()
        for path in ("/assets/a.mjs", "/assets/b.js", "/.git/config", "/site.toml", "/%2e%2e/x"):
            assert client.get(path).status_code == 404
        assert client.get("/client/runebus.js").status_code == 200


def test_a_project_file_gives_the_settings_that_no_variable_does(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"RUNEBUS_DATA": "mine"})
    monkeypatch.chdir(write(tmp_path, {"runebus.toml": 'games = ["a", "b"]\nsite = "x\\\\y"\ndata = "d"'}))
    use_project_file()
    assert os.environ == {"RUNEBUS_DATA": "mine", "RUNEBUS_GAMES": "a,b", "RUNEBUS_SITE": "x/y"}
    for text, message in (('game = "a"', "game.*games"), ("games = []", "games: expected a name")):
        write(tmp_path, {"runebus.toml": text})
        with pytest.raises(RunebusError, match=f"runebus.toml: .*{message}"):
            use_project_file()
