// Entry fees and pots, in words.

/** @import * as Wire from "../../wire.js" */
/** @typedef {import("../../helpers.js").App["client"]} Client */
/** @typedef {{fee: number, currency: string, shares: number[], rake: number}} Pot */
/** @typedef {{amountOf(amount: number, currency: string): string, available(currency: string): number}} Money */

import { h, number, render, words } from "../../helpers.js";
import { listed } from "./banner.js";

const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
/** @type {Record<string, string>} */
const ENDINGS = { one: "st", two: "nd", few: "rd" };

/** The player's wallet has each currency's name, even a retired one's. @param {Client} client @returns {Promise<Money>} */
export async function moneyOf(client) {
  const { view } = await client.get("/v1/streams/wallet");
  return {
    amountOf: (amount, currency) => `${number(amount)} ${currency === "runes" ? "runes" : (view.currencies[currency]?.name ?? words(currency))}`,
    available: (currency) => (currency === "runes" ? view : view.currencies[currency])?.available ?? 0,
  };
}

/** @param {Client} client @param {string} game @param {string} mode @returns {Promise<Pot | undefined>} */
export async function potOf(client, game, mode) {
  return (await client.get(`/v1/pots/${encodeURIComponent(game)}`)).pots[mode];
}

/** What a command gives as `fee`, to agree to this pot or to none. @param {Pot | null | undefined} pot */
export const feeOf = (pot) => (pot ? { [pot.currency]: pot.fee } : {});

/** `draw` fills `node` for a table. @param {Client} client @param {Pot} pot */
export async function potRules(client, pot) {
  const { amountOf, available } = await moneyOf(client);
  const amount = (/** @type {number} */ count) => amountOf(count, pot.currency);
  const [node, own] = [h("ul", { class: "ladder-rules", "aria-label": "The pot" }), available(pot.currency)];

  /** @param {number} seats @param {number[]} [teams] */
  function draw(seats, teams) {
    const shares = pot.shares.slice(0, teams ? new Set(teams).size : seats);
    const [total, whole] = [pot.fee * seats, shares.reduce((sum, each) => sum + each)];
    const rake = Math.floor((total * pot.rake) / 100);
    const places = shares.map((share, i) => `${i + 1}${ENDINGS[ORDINALS.select(i + 1)] ?? "th"} place gets ${Math.round((100 * share) / whole)}%`);
    const sole = teams ? `The winning team shares ${amount(total - rake)}.` : `The winner takes ${amount(total - rake)}.`;
    const items = {
      "Entry fee": `${amount(pot.fee)} from each player, held when the match starts. You have ${own < pot.fee ? "only " : ""}${number(own)}.`,
      "The pot": `${amount(total)}${rake ? `, of which the house keeps ${number(rake)}` : ""}. ${shares.length > 1 ? `Of ${amount(total - rake)}, ${listed(places)}.` : sole}`,
      Refunds: "You get your fee back after a draw, or if the match is called off. If you leave the table, you win nothing.",
    };
    render(node, Object.entries(items).map(([topic, text]) => h("li", null, h("strong", null, `${topic}. `), text)));
  }
  return { node, draw, fee: amount(pot.fee) };
}

/** @param {NonNullable<Wire.PastMatch["result"]["pot"]>} pot @param {Money} money */
export function potResult({ currency, fee, won, returned }, { amountOf }) {
  if (returned) return `Your entry fee of ${amountOf(fee, currency)} was returned`;
  return won ? `You won ${amountOf(won, currency)}, for an entry fee of ${number(fee)}` : `You lost your entry fee of ${amountOf(fee, currency)}`;
}
