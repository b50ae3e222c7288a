// The shell: one client, a login that is kept, the navigation, and a router from `#/NAME/...` to a page.

/** @import { App, PageEntry } from "../ui/extensions.js" */

import { RunebusClient } from "../client/runebus.js";
import { h, render } from "../ui/dom.js";
import { allPages, fillSlot, lazy, loadServices, undo } from "../ui/extensions.js";
import { recall, remember } from "../ui/memory.js";
import { GATEWAY, SITE } from "../ui/site.js";
import { refusalText, words } from "../ui/text.js";
import { navigationIn } from "./navigation.js";

/** @type {Record<string, PageEntry<App>>} */
const OWN_PAGES = {
  lobby: { label: "Lobby", order: 0, mount: lazy(() => import("./pages/lobby.js")) },
  match: { mount: lazy(() => import("./pages/match.js")) },
  rules: { mount: lazy(() => import("./pages/rules.js")) },
  pages: { mount: lazy(() => import("./pages/site-page.js")) },
  account: { mount: lazy(() => import("./pages/account.js")) },
};
const TOAST_MS = 5000;
const QUIET_RECONNECT_MS = 1000;

const part = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const showLinks = navigationIn(part("navigation"));
/** What the page's `mount` returned. @type {unknown} */
let leave;
let visits = 0;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let reconnecting;
/** A session lasts until the login changes, or its socket is closed for good. */
let session = new AbortController();
/** @type {Promise<void> | null} */
let beginning = null;
/** @type {string | undefined} */
let sessionActor;
/** @type {import("../client/types.js").Account | undefined} */
let account = recall("login")?.account;

const client = new RunebusClient(GATEWAY, {
  login: recall("login"),
  onLogin(login) {
    // Until the player chooses how to go on, no page makes them a new guest.
    remember("ended", login ? null : (account ?? recall("ended")));
    account = login?.account;
    remember("login", login);
    showAccount();
    if (sessionActor && sessionActor !== login?.account.actor) endSession();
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
  undo(leave);
  leave = null;
  const pages = allPages(OWN_PAGES);
  const links = [...pages].flatMap(([key, { label }]) =>
    label ? [h("a", { href: `#/${key}`, dataset: { key }, "aria-current": key === name && "page" }, label)] : [],
  );
  const siteLinks = SITE.pages.map((page) => {
    const href = `#/pages/${encodeURIComponent(page.name)}`;
    return h("a", { href, dataset: { key: href }, "aria-current": href === location.hash && "page" }, page.title);
  });
  showLinks([...links, ...siteLinks]);
  render(part("page"), root);
  if (visit > 1) part("page").focus({ preventScroll: true });
  scrollTo(0, 0);
  try {
    const page = pages.get(name);
    if (!page) throw new Error("There is no such page.");
    document.title = `${page.label ?? words(name)} · ${SITE.name}`;
    // Logging in must work on a server that takes no guests, as must reading its terms, so these need no session.
    const needsSession = name !== "account" && name !== "pages";
    const mustLogIn = needsSession && !client.login && recall("ended");
    if (needsSession && !mustLogIn) await (beginning ??= beginSession());
    if (visit !== visits) return;
    const stop = await (mustLogIn ? OWN_PAGES.account : page).mount(root, appWith(params.map(decodeURIComponent)));
    if (visit === visits) leave = stop;
    else undo(stop);
  } catch (error) {
    render(root, failure(error));
  }
}

/** @param {string[]} params @returns {App} */
function appWith(params) {
  return { client, actor: client.login?.account.actor ?? "", params, session: session.signal, navigate, toast };
}

function beginSession() {
  // A login that was kept may have ended since. Find that out once, before every service does.
  const begun = (client.login ? client.get("/v1/account") : client.joinAsGuest()).then(() => {
    if (beginning !== begun) return;
    sessionActor = client.login?.account.actor;
    for (const slot of ["header", "banner"]) {
      session.signal.addEventListener("abort", fillSlot(slot, part(slot), appWith([])).stop);
    }
  });
  begun.catch(() => beginning === begun && endSession());
  return begun;
}

function endSession() {
  session.abort();
  session = new AbortController();
  beginning = null;
  sessionActor = undefined;
}

/** @param {unknown} error */
function failure(error) {
  return h(
    "section",
    { class: "panel notice", role: "alert" },
    h("h1", null, "This page can't be shown"),
    h("p", null, refusalText(error)),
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

addEventListener("unhandledrejection", ({ reason }) => toast(refusalText(reason)));
// Another tab has logged in as somebody else, or out.
addEventListener("storage", () => recall("login")?.account.actor !== client.login?.account.actor && location.reload());
showAccount();
await loadServices("play.js", () => (endSession(), route()));
addEventListener("hashchange", route);
route();
