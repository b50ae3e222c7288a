import { lazy, useStylesheet } from "../../helpers.js";
import { showBell } from "./bell.js";

await useStylesheet(new URL("notifications.css", import.meta.url));

/** @type {import("../../helpers.js").Play} */
export default {
  pages: { notifications: { mount: lazy(() => import("./page.js")) } },
  slots: { header: showBell },
};
