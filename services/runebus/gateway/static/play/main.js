// The shell: one client, a login that is kept, the navigation, and a router that loads `#/NAME/...` from pages/.

import { RunebusClient } from "../client/runebus.js";
import { h, render } from "../ui/dom.js";
import { GATEWAY } from "../ui/site.js";
import { words } from "../ui/text.js";
import { recall, remember } from "./memory.js";
import { Profile } from "./profile.js";
import { showTickets } from "./ticket.js";

/**
 * @typedef {object} App
 * @property {RunebusClient} client Logged in, as a guest if need be.
 * @property {string} actor
 * @property {Profile} profile The player's ticket, matches and standings, kept current.
 * @property {string[]} params The parts of the address after the page's name.
 * @property {(hash: string) => void} navigate
 * @property {(text: string) => void} toast
 */
/** @typedef {{mount(root: HTMLElement, app: App): (() => void) | Promise<() => void>}} Page */

const LINKED = ["lobby", "ladder", "shop", "album", "decks", "wallet"];
const PAGES = [...LINKED, "account", "match", "invitation"];
const TOAST_MS = 5000;
const QUIET_RECONNECT_MS = 1000;

const part = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
let leave = () => {};
let visits = 0;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let reconnecting;
/** It lasts until the socket is closed for good, as by a change of login. @type {Promise<Profile> | null} */
let session = null;
let endTickets = () => {};

const client = new RunebusClient(GATEWAY, {
  login: recall("login"),
  onLogin(login) {
    remember("login", login);
    showAccount();
    // Not at once: the client is still failing what the old login had open.
    if (!login) setTimeout(() => (client.close(), route()));
  },
  onStatus(status) {
    if (status === "closed") endSession();
    clearTimeout(reconnecting);
    if (status !== "connecting") part("connection").hidden = true;
    else reconnecting = setTimeout(() => (part("connection").hidden = false), QUIET_RECONNECT_MS);
  },
});

function showAccount() {
  render(part("account"), client.login ? (client.login.account.name ?? "Guest") : "Log in");
}

/** @param {string} text */
function toast(text) {
  const note = h("div", { class: "toast" }, text);
  part("toasts").append(note);
  setTimeout(() => note.remove(), TOAST_MS);
}

/** @param {string} hash */
function navigate(hash) {
  if (location.hash === hash) route();
  else location.hash = hash;
}

async function route() {
  const visit = ++visits;
  const [name = "lobby", ...params] = location.hash.split("/").slice(1).filter(Boolean);
  const root = h("div");
  leave();
  leave = () => {};
  const link = (/** @type {string} */ page) =>
    h("a", { href: `#/${page}`, dataset: { key: page }, "aria-current": page === name && "page" }, words(page));
  render(part("navigation"), LINKED.map(link));
  render(part("page"), root);
  if (visit > 1) part("page").focus({ preventScroll: true });
  scrollTo(0, 0);
  try {
    if (!PAGES.includes(name)) throw new Error("There is no such page.");
    document.title = `${words(name)} · Runebus`;
    const loading = /** @type {Promise<Page>} */ (import(`./pages/${name}.js`));
    // Logging in must work on a server that takes no guests, so that page needs no session.
    const profile = name === "account" ? new Profile(client, toast) : await (session ??= beginSession());
    const page = await loading;
    if (visit !== visits) return;
    const actor = client.login?.account.actor ?? "";
    const app = { client, actor, profile, params: params.map(decodeURIComponent), navigate, toast };
    const cleanUp = await page.mount(root, app);
    if (visit === visits) leave = cleanUp;
    else cleanUp();
  } catch (error) {
    render(root, failure(error));
  }
}

function beginSession() {
  const begun = follow();
  begun.catch(() => session === begun && endSession());
  return begun;
}

async function follow() {
  if (!client.login) await client.joinAsGuest();
  const profile = new Profile(client, toast);
  await profile.follow();
  endTickets = showTickets(part("ticket"), { client, profile, navigate, toast });
  return profile;
}

function endSession() {
  session = null;
  endTickets();
}

/** @param {unknown} error */
function failure(error) {
  return h(
    "section",
    { class: "panel notice", role: "alert" },
    h("h1", null, "This page can't be shown"),
    h("p", null, error instanceof Error ? error.message : String(error)),
    h(
      "div",
      { class: "row" },
      h("button", { class: "button primary", onclick: () => location.reload() }, "Try again"),
      client.login
        ? h("a", { class: "button", href: "#/lobby" }, "Lobby")
        : h("a", { class: "button", href: "#/account" }, "Log in"),
    ),
  );
}

addEventListener("hashchange", route);
addEventListener("unhandledrejection", ({ reason }) => toast(reason?.message ?? "Something went wrong."));
// Another tab has logged in as somebody else, or out.
addEventListener("storage", () => recall("login")?.account.actor !== client.login?.account.actor && location.reload());
showAccount();
route();
