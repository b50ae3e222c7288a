// Naming a guest, logging in, changing a password and logging out.

import { h, render } from "../../ui/dom.js";
import { logOut } from "../../ui/logout.js";
import { field, form, panel } from "../../ui/forms.js";
import { recall, remember } from "../../ui/memory.js";

const MEMBER_ENDED =
  "It has run out, or you logged out everywhere or changed your password. Nothing is lost: log in to carry on.";
const GUEST_ENDED =
  "You were playing as a guest, and the server no longer knows that login. A guest has no password, so that progress " +
  "can't be reached from here. With an account, you can always log in again.";

/** @param {string} autocomplete */
const passwordInput = (autocomplete) =>
  h("input", { type: "password", required: true, minlength: 8, maxlength: 256, autocomplete });

/** @type {import("../../ui/extensions.js").Mount} */
export function mount(root, { client, navigate, toast }) {
  const account = client.login?.account;
  /** The account whose login has ended. @type {{name?: string | null, guest?: boolean, byChoice?: boolean} | null} */
  const ended = account ? null : recall("ended");
  // After a login has ended, this page stands in for the one that was asked for.
  const goOn = () => navigate(location.hash.startsWith("#/account") ? "#/lobby" : location.hash);

  /**
   * @param {string} action @param {string} note @param {string} autocomplete
   * @param {(name: string, password: string) => Promise<unknown>} send
   */
  function credentials(action, note, autocomplete, send) {
    const name = h("input", { required: true, minlength: 2, maxlength: 32, autocomplete: "username" });
    const password = passwordInput(autocomplete);
    if (autocomplete === "current-password") name.value = ended?.name ?? "";
    async function submit() {
      await send(name.value, password.value);
      toast(`Welcome, ${client.login?.account.name}.`);
      goOn();
    }
    const fields = [h("p", { class: "muted" }, note), field("Name", name), field("Password", password)];
    return panel(action, form(action, submit, fields));
  }

  function forGuests() {
    const [naming, leaving] = account
      ? ["You keep all your progress, and can log in anywhere.", "This guest's progress stays behind."]
      : ["A name, and a password of 8 characters or more.", "Carry on where you left off."];
    const forms = [
      credentials("Create account", naming, "new-password", (name, password) =>
        account ? client.upgrade(name, password) : client.register(name, password),
      ),
      credentials("Log in", leaving, "current-password", (name, password) => client.logIn(name, password)),
    ];
    if (!ended) return forms;
    const note = h("p", { class: "muted" }, "Start afresh, with no name. A guest's progress is kept only in this browser.");
    const asGuest = form("Play as a new guest", () => client.joinAsGuest().then(goOn), note);
    return [...(ended.guest ? forms : forms.toReversed()), panel("Guest", asGuest)];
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
      h("button", { class: "button", onclick: () => leave(everywhere) }, label);
    /** @param {boolean} everywhere */
    function leave(everywhere) {
      logOut(client, { everywhere });
      remember("ended", { byChoice: true });
    }
    return [
      panel(
        "Your login",
        h("p", { class: "muted" }, "This browser stays logged in until you log out. Everywhere means on your other devices too."),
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
    h("h1", null, account?.name ?? (account ? "You are playing as a guest" : ended && !ended.byChoice ? "Your login has ended" : "Welcome")),
    ended && !ended.byChoice && h("p", { class: "obstacle", role: "alert" }, ended.guest ? GUEST_ENDED : MEMBER_ENDED),
    h("div", { class: "columns" }, account?.name && !account.guest ? forMembers(account.name) : forGuests()),
  );
}
