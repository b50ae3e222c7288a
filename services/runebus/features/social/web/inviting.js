// Challenging a friend, and inviting one to a party. Matchmaking makes the code, and the friend is handed it.

/** @import { App } from "../../helpers.js" */
/** @import { Contacts } from "./contacts.js" */

import { button, fillSlot, hasSlot, hostedGames, titleOf } from "../../helpers.js";
import { choices, openChoices } from "./options.js";

export const canInvite = () => hasSlot("challenge");

/** @param {App} app */
const readProfile = async ({ client }) => (await client.get("/v1/streams/profile")).view;

/** @param {App} app @param {string} type */
async function askProfile({ client }, type) {
  const { error } = await client.send("profile", { type });
  if (error) throw new Error(error.message);
}

/** @param {HTMLElement} root @param {App} app @param {Contacts} contacts @param {string} player @param {string} name */
export async function challenge(root, app, contacts, player, name) {
  const games = (await hostedGames(app.client)).filter(({ max_seats: most }) => most > 1);

  /** @param {import("../../wire.js").GameFacts} game */
  function askForTerms(game) {
    async function onInvited() {
      await contacts.ask("challenge_friend", player, { code: (await readProfile(app)).invitation.code, game: game.name });
      app.toast(`You have challenged ${name}. The match starts when they accept.`);
    }
    fillSlot("challenge", root, app, { game, name, onInvited });
  }
  if (games.length === 1) return askForTerms(games[0]);
  openChoices(root, `Challenge ${name} to`, choices(games.map((game) => button(game.name, titleOf(game.name), () => askForTerms(game)))));
}

/** @param {App} app */
export const withdrawChallenge = (app) => askProfile(app, "withdraw_invitation");

/** It starts a party if the player has none. @param {App} app @param {Contacts} contacts @param {string} player @param {string} name */
export async function inviteToParty(app, contacts, player, name) {
  if (!(await readProfile(app)).party) await askProfile(app, "create_party");
  await contacts.ask("invite_to_party", player, { code: (await readProfile(app)).party.code });
  app.toast(`You have invited ${name}. Your party is in the lobby.`);
}
