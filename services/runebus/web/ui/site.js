// Where the gateway is, and whose it is. A proxy may put it at any path, so no page names an address that starts at the root.

import installed from "./installed.js";

/** Its URL, with a slash at the end. */
export const GATEWAY = new URL("../", import.meta.url).href;

/** The name, the pages and the logo's URL: a studio's `own`, or ours. */
export const SITE = { ...installed.site, logo: `${GATEWAY}ui/${installed.site.logo}` };

/**
 * Two gateways under one origin share the browser's storage, and neither may get the other's login.
 * @param {string} name
 */
export const storageKey = (name) => `runebus${new URL(GATEWAY).pathname.slice(0, -1)}.${name}`;
