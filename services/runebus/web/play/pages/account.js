// Naming a guest, logging in, changing a password and logging out.

import { h, render } from "../../ui/dom.js";
import { logOut } from "../../ui/logout.js";
import { field, form, panel } from "../../ui/forms.js";

/** @param {string} autocomplete */
const passwordInput = (autocomplete) =>
  h("input", { type: "password", required: true, minlength: 8, maxlength: 256, autocomplete });

/** @type {import("../../ui/extensions.js").Mount} */
export function mount(root, { client, navigate, toast }) {
  const account = client.login?.account;

  /**
   * @param {string} action @param {string} note @param {string} autocomplete
   * @param {(name: string, password: string) => Promise<unknown>} send
   */
  function credentials(action, note, autocomplete, send) {
    const name = h("input", { required: true, minlength: 2, maxlength: 32, autocomplete: "username" });
    const password = passwordInput(autocomplete);
    async function submit() {
      await send(name.value, password.value);
      toast(`Welcome, ${client.login?.account.name}.`);
      navigate("#/lobby");
    }
    const fields = [h("p", { class: "muted" }, note), field("Name", name), field("Password", password)];
    return panel(action, form(action, submit, fields));
  }

  function forGuests() {
    const [naming, leaving] = account
      ? ["You keep all your progress, and can log in anywhere.", "This guest's progress stays behind."]
      : ["A name, and a password of 8 characters or more.", "Carry on where you left off."];
    return [
      credentials("Create account", naming, "new-password", (name, password) =>
        account ? client.upgrade(name, password) : client.register(name, password),
      ),
      credentials("Log in", leaving, "current-password", (name, password) => client.logIn(name, password)),
    ];
  }

  /** @param {string} name */
  function forMembers(name) {
    const [current, next] = [passwordInput("current-password"), passwordInput("new-password")];
    async function changePassword() {
      // The gateway would close this login's socket with the others.
      client.close();
      await client.request("PUT", "/v1/account/password", { password: current.value, new_password: next.value });
      await client.logIn(name, next.value);
      toast("Your password is changed, and every other login has ended.");
      navigate("#/lobby");
    }
    /** @param {string} label @param {boolean} everywhere */
    const exit = (label, everywhere) =>
      h("button", { class: "button", onclick: () => logOut(client, { everywhere }) }, label);
    return [
      panel(
        "Your login",
        h("p", { class: "muted" }, "This browser stays logged in until you log out."),
        h("div", { class: "row" }, exit("Log out", false), exit("Log out everywhere", true)),
      ),
      panel(
        "Password",
        form("Change password", changePassword, [field("Current password", current), field("New password", next)]),
      ),
    ];
  }

  render(
    root,
    h("h1", null, account?.name ?? (account ? "You are playing as a guest" : "Welcome")),
    h("div", { class: "columns" }, account?.name && !account.guest ? forMembers(account.name) : forGuests()),
  );
}
