import { lazy } from "../../helpers.js";

/** @type {import("../../helpers.js").Play} */
export default {
  pages: { boards: { mount: lazy(() => import("./boards.js")) } },
  slots: {
    ladderTabs: async (root, app) => (await import("./boards.js")).linkToBoards(root, app),
    ladderBoard: async (root, app, { game, onResult }) => (await import("./board.js")).showBoard(root, app, `ladder-${game}`, onResult),
  },
};
