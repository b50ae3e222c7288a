from playwright.async_api import expect

from tests.support.docs import code_blocks
from tests.support.gateway import gateway_process
from tests.support.proxy import nginx
from tests.support.waiting import eventually

# What bundlers' output does, and then what text from a stranger would do.
BUILT = """
await WebAssembly.compile(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]));
const script = new Blob(["postMessage('working')"], { type: "text/javascript" });
const worker = new Worker(URL.createObjectURL(script));
document.title = (await new Promise((done) => (worker.onmessage = done))).data;
document.head.insertAdjacentHTML("beforeend", "<style>body { color: red }</style>");
"""
STRANGERS = """document.body.insertAdjacentHTML("beforeend", "<button onclick='document.title=1'>Hi")"""


async def test_the_docs_client_runs_at_a_sub_path_and_a_strangers_script_does_not(open_page, site, tmp_path):
    (folder := tmp_path / "dist").mkdir()
    index = code_blocks("docs/games/site.md", "html")[0] + '<script type="module" src="./built.js"></script>'
    (folder / "index.html").write_text(f'{index}<link rel="icon" href="data:,">', newline="\r\n")
    (folder / "built.js").write_text(BUILT)
    flags = ("--site", folder, "--games", "army,elementar", "--leave-stranded")
    with gateway_process(site.redis, *flags) as gateway, nginx(gateway.url, tmp_path) as url:
        page = await open_page(f"{url}/")
        await expect(page.locator("body")).to_have_text("army, elementar")
        await expect(page).to_have_title("working")
        await expect(page.locator("body")).to_have_css("color", "rgb(255, 0, 0)")
        assert page.errors == []
        await page.evaluate(STRANGERS)
        await page.get_by_role("button").click()
        assert "Content Security Policy" in (await eventually(lambda: page.errors)).pop()
        assert await page.title() == "working"
