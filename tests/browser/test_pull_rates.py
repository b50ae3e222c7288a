from playwright.async_api import expect

DRAW = """async (pulls) => {
  const { default: { slots } } = await import("/ui/services/gacha/console.js");
  await slots.stats(document.body.appendChild(document.createElement("aside")), null, { pulls });
}"""


def rates(banner, odds_set, cards, *rarities):
    observed = {"rate": 0.5, "low": 0.1, "high": 0.9, "count": cards // 2, "of": cards}
    shared = {"banner": banner, "odds_set": odds_set, "first_at": 0, "last_at": 0, "expected_rate": 0.5}
    return [{**shared, "rarity": rarity, "observed": observed} for rarity in rarities]


async def test_each_set_of_a_banners_odds_has_a_labelled_chart_with_its_own_count(open_page):
    page = await open_page("/")
    changed = [*rates("standard", 1, 40, "rare", "common"), *rates("standard", 2, 10, "rare", "common")]
    await page.evaluate(DRAW, [*rates("moon", 1, 6, "common"), *changed])
    await expect(page.locator("aside figcaption")).to_contain_text(["Moon: 6", "odds 1 of 2", "odds 2 of 2"])
    await expect(page.locator("aside figcaption")).to_contain_text([": 6 drawn", ": 40 drawn", ": 10 drawn"])
    await expect(page.locator("aside figure").last.locator("li")).to_have_count(2)
