// The player's party: its panel in the lobby, the call to get ready, and where its link leads.

/** @import { App } from "../../helpers.js" */

import { button, explain, field, fillSlot, form, h, hostedGames, linkToShare, openDialog, panel, render, titleOf } from "../../helpers.js";
import { banner } from "./banner.js";
import { profileOf } from "./profile.js";
import { askForMatch, requestFor } from "./ways.js";

/** @type {import("../../helpers.js").Mount} */
export async function showParty(root, app) {
  const games = await hostedGames(app.client);
  const profile = await profileOf(app);
  const hasTeams = games.some(({ teams = {} }) => Object.keys(teams).length > 0);
  const [content, beside] = [h("div"), h("div")];
  /** What other services draw for this party. @type {{stream: string, stop: () => void} | null} */
  let slot = null;

  function askForCode() {
    const code = h("input", { required: true, autocapitalize: "none", autocomplete: "off" });
    openDialog(root, "Join a party", "Join", () => joinParty(app, code.value), field("Its code or link", code));
  }

  /** @param {string} stream @param {string} type @param {string} player */
  async function order(stream, type, player) {
    const { error } = await app.client.send(stream, { type, player });
    if (error) throw new Error(error.message);
  }

  /** @param {import("./profile.js").Party} party @param {string} member */
  function entry({ stream, leader, ready, nameOf }, member) {
    /** @param {string} label @param {string} type @param {string} about */
    const action = (label, type, about) => explain(button(`${type} ${member}`, label, () => order(stream, type, member)), about);
    const mayOrder = leader === app.actor && member !== leader;
    return h(
      "li",
      null,
      h("bdi", null, nameOf(member)),
      member === leader && h("span", { class: "badge gold" }, "Leader"),
      ready.includes(member) && h("span", { class: "badge good" }, "Ready"),
      mayOrder &&
        h(
          "span",
          { class: "row" },
          action("Make leader", "pass_lead", "They choose the matches in your place."),
          action("Remove", "remove_member", "They leave the party, and are told."),
        ),
    );
  }

  function draw() {
    const { party } = profile;
    if (slot?.stream !== party?.stream) {
      slot?.stop();
      slot = party && { stream: party.stream, stop: fillSlot("party", beside, app, party.stream).stop };
    }
    if (!party && !hasTeams) return render(root);
    if (!content.isConnected) render(root, panel("Party", content, beside));
    if (!party) {
      const start = button("start", "Start a party", () => profile.ask({ type: "create_party" }), { primary: true });
      return render(
        content,
        h("p", { class: "muted" }, "Queue with friends, and sit on one team."),
        h("div", { class: "row" }, start, button("code", "Enter a code", askForCode)),
      );
    }
    render(
      content,
      h("p", { class: "muted" }, advice(party, app.actor), " The code is ", h("code", null, party.code), "."),
      h(
        "ul",
        { class: "party-members", "aria-label": "Party members" },
        party.members.map((member) => entry(party, member)),
      ),
      linkToShare(app, "Party link", `party/${party.code}`),
      button("leave", "Leave the party", () => profile.ask({ type: "leave_party" })),
    );
  }
  draw();
  const stop = profile.listen(draw);
  return () => (stop(), slot?.stop());
}

/** @param {import("./profile.js").Party} party @param {string} actor */
function advice({ leader, members }, actor) {
  if (members.length === 1) return "Send the link to a friend.";
  return leader === actor ? "Choose a casual or a ladder match of a game with teams." : "The leader chooses the match.";
}

/** Above every page, once the leader has chosen a queue. @type {import("../../helpers.js").Mount} */
export async function askIfReady(root, app) {
  const profile = await profileOf(app);
  const [call, dialogs] = [h("div"), h("div")];
  render(root, call, dialogs);

  /** @param {import("./profile.js").Terms} terms */
  async function getReady(terms) {
    const games = await hostedGames(app.client);
    const game = games.find(({ name }) => name === terms.game);
    const way = terms.mode === "ladder" ? "ladder" : "casual";
    // Nobody bids, pays or picks a deck for another player.
    if (game && (game.decks || terms.pot || (game.stakes && way === "ladder"))) return askForMatch(dialogs, app, game, way, terms);
    await profile.ask(requestFor(terms));
  }

  function draw() {
    const { party } = profile;
    const terms = party?.terms;
    if (!party || !terms || party.ready.includes(app.actor)) return render(call);
    const wish = `${party.nameOf(party.ready[0])} wants a ${terms.mode} match of ${titleOf(terms.game)}.`;
    const ready = button("ready", "Ready", () => getReady(terms), { primary: true });
    render(call, banner("Your party is waiting", "Your party is waiting", wish, explain(ready, "The search starts when every member is ready.")));
  }
  draw();
  return profile.listen((events) => {
    for (const { type, code, message } of events) {
      if (type === "party_left" && ["removed_from_party", "party_expired"].includes(code)) app.toast(`No party: ${message}.`);
    }
    draw();
  });
}

/** Resolves once the party has let the player in. @param {App} app @param {string} typed A code, or a link. */
async function joinParty(app, typed) {
  const profile = await profileOf(app);
  let stop = () => {};
  await new Promise((resolve, reject) => {
    stop = profile.listen((events) => {
      const answer = events.find(({ type }) => type === "party_joined" || type === "party_left");
      if (answer) answer.type === "party_joined" ? resolve(null) : reject(new Error(answer.message));
    });
    profile.ask({ type: "join_party", code: typed.trim().split("/").pop() }).catch(reject);
  }).finally(() => stop());
}

/** Where a party's link leads. @type {import("../../helpers.js").Mount} */
export async function mount(root, app) {
  const [code = ""] = app.params;
  const profile = await profileOf(app);
  if (profile.view.party?.code === code.toLowerCase()) return app.navigate("#/lobby");

  async function join() {
    if (profile.view.party) {
      const left = new Promise((resolve) => {
        const stop = profile.listen(() => profile.view.party || resolve(stop()));
      });
      await profile.ask({ type: "leave_party" });
      await left;
    }
    await joinParty(app, code);
    app.navigate("#/lobby");
  }
  render(
    root,
    h(
      "section",
      { class: "panel notice invitation" },
      h("h1", null, "A party"),
      h("p", null, "A friend invites you to queue together, and to sit on one team."),
      profile.view.party && h("p", { class: "muted" }, "You will leave the party that you are in."),
      form("Join the party", join, null),
    ),
  );
}
