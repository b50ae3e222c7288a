// The header's link to the rewards page, which stands out while the daily reward is waiting.

/** @import { RewardsView } from "./types.js" */

import { h, refreshAt, render, s } from "../../helpers.js";

const GIFT = "M4 11h16v9H4zM3 7h18v4H3zM12 7v13M12 7C10 2 5 3 7 7M12 7c2-5 7-4 5 0";

/** @type {(view: RewardsView) => void} */
let update = () => {};

/** The header holds no subscription, so the page passes on what it hears. @param {RewardsView} view */
export const tellLink = (view) => update(view);

/** @type {import("../../helpers.js").Mount} */
export function showLink(root, { client }) {
  let [stopWaiting, isStopped, isTold] = [() => {}, false, false];

  /** @param {boolean} isWaiting */
  function draw(isWaiting) {
    const label = isWaiting ? "Daily reward" : "Rewards";
    render(root, h("a", { class: ["button rewards-link", isWaiting && "waiting"], href: "#/rewards", "aria-label": label, dataset: { key: "rewards" } },
      s("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, s("path", { d: GIFT })), h("span", null, label)));
  }

  /** @param {RewardsView} view */
  function take({ streak, changes_at }) {
    if (isStopped) return;
    draw(streak.can_claim);
    stopWaiting();
    stopWaiting = refreshAt(client, changes_at, read);
  }

  async function read() {
    isTold = false;
    const { view } = await client.get("/v1/streams/rewards", { include: "view" });
    // What the page heard meanwhile is newer.
    if (!isTold) take(view);
  }

  update = (view) => ((isTold = true), take(view));
  draw(false);
  // The link works without it, and the page tells of any failure.
  read().catch(() => {});
  return () => ((isStopped = true), stopWaiting());
}
