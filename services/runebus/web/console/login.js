// The gateway guards every route. This form only spares a player a console full of refusals.

import { RunebusClient } from "../client/runebus.js";
import { h, render } from "../ui/dom.js";
import { GATEWAY } from "../ui/site.js";
import { failure, field } from "./parts.js";

/** @param {(login: import("../client/types.js").Login) => void} admit */
export function loginForm(admit) {
  const name = h("input", { autocomplete: "username", required: true });
  const password = h("input", { type: "password", autocomplete: "current-password", required: true });
  const problem = h("div");

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    const client = new RunebusClient(GATEWAY);
    try {
      const login = await client.logIn(name.value, password.value);
      if (login.account.role !== "player") return admit(login);
      await client.logOut();
      render(problem, failure("That account is a player's. The console is for operators, support and analysts."));
    } catch (error) {
      render(problem, failure(error));
    }
  }

  return h(
    "form",
    { class: "panel console-login", onsubmit },
    h("h1", null, "Operator's login"),
    field("Name", name),
    field("Password", password),
    problem,
    h("button", { class: "button primary" }, "Log in"),
    h("p", { class: "muted" }, "There is no default account. To make one, run this on the server:"),
    h("pre", null, "runebus player create ada --role operator"),
  );
}
