// A match: the game's own view, and around it what all games share.

import { h, render } from "../../ui/dom.js";
import { loadGameView } from "../../ui/games.js";

/** @type {import("../main.js").Page["mount"]} */
export async function mount(root, { client, params: [stream], toast }) {
  const [{ match }, content] = await Promise.all([
    client.get(`/v1/streams/${stream}`, { include: "view" }),
    client.get(`/v1/matches/${stream}/content`),
  ]);
  const stage = h("div", { class: "match-stage" });
  const result = h("section", { class: "match-result" });
  render(root, result, stage);
  /** @type {import("../../ui/games.js").Table["send"]} */
  async function send(command) {
    const outcome = await client.send(stream, command);
    if (outcome.error) toast(outcome.error.message);
    return outcome;
  }
  const view = (await loadGameView(match.game)).mount(stage, { stream, content, send, readOnly: match.seat === null });
  let shown = Promise.resolve();
  const stop = client.subscribe(stream, {
    include: ["view", "moves", "text"],
    onUpdate(update) {
      shown = shown.then(async () => {
        await view.show(update);
        root.dataset.version = String(update.version);
        render(result, update.match?.finished && h("h2", null, "Match over"));
      });
    },
  });
  return () => (stop(), view.destroy());
}
