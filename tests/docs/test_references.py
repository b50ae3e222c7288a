"""What the docs point at exists: pages, headings and source files."""

import re

from tests.support.processes import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
FOLDERS = [each for each in ROOT.iterdir() if each.is_dir() and not each.name.startswith(".")]
SOURCES = [
    file
    for folder in FOLDERS
    for file in folder.rglob("*.*")
    if file.suffix in (".py", ".lua", ".js", ".ts") and not {"node_modules", ".venv"} & set(file.parts)
]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text())


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Each link within the repository, as a file and an anchor that may be empty."""
    for path, anchor in re.findall(r"]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_leads_to_a_file_and_a_heading():
    found = [(page, *link) for page in PAGES for link in links(page)]
    assert found
    assert [
        f"{page.name}: {target.name}#{anchor}"
        for page, target, anchor in found
        if not target.exists() or (anchor and anchor not in anchors(target))
    ] == []


def test_the_readme_links_to_every_page():
    assert set(PAGES[1:]) - {target for target, _ in links(PAGES[0])} == set()


def test_every_source_file_and_folder_that_the_docs_name_exists():
    """A path may leave out its first folders. Patterns in capitals and files to "save as" aren't checked."""
    paths = {path for file in SOURCES for path in (file, *file.parents)}
    known = [path.as_posix() for path in paths]
    files = r"(?<! as )`([a-z_][a-z0-9_/.-]*\.(?:py|lua|js|ts))`"
    named = [(page, name) for page in PAGES for name in re.findall(files, prose(page))]
    layout = ROOT / "docs/architecture.md"
    named += [(layout, name) for name in re.findall(r"`([a-z_/]+)/`", prose(layout))]
    assert named
    assert [
        f"{page.name}: {name}" for page, name in named if not any(path.endswith(f"/{name}") for path in known)
    ] == []


def test_every_page_that_the_code_names_exists():
    named = {(file, page) for file in SOURCES for page in re.findall(r"docs/[\w/-]+\.md", file.read_text())}
    assert named
    assert [f"{file.name}: {page}" for file, page in named if not (ROOT / page).exists()] == []
