// The page of the commands: it takes each state from the server, or the one within it.

import { byId } from "./dom.js";
import { showStatus } from "./messages.js";
import { Viewer } from "./viewer.js";

/** @import { State } from "./types.js" */

const RETRY_MS = 1000;

const viewer = new Viewer((changes) =>
  fetch("params", { method: "PATCH", body: JSON.stringify(Object.fromEntries(changes)) })
    .then((response) => response.json())
    .then(({ version }) => version),
);

async function follow() {
  for (let after; ;) {
    const { shown } = viewer;
    /** @type {State | null} */
    const answer = await fetch(`state?after=${after}&scene=${shown?.sceneVersion}`)
      .then((response) => response.json())
      .catch(() => null);
    after = answer?.version;
    // Nothing that was chosen for one file means anything for another.
    if (answer && shown && answer.fileKey !== shown.fileKey) return location.reload();
    if (answer) {
      viewer.show(answer, "live", null);
    } else {
      if (shown) viewer.show({ ...shown, scene: null }, "", "They cannot change until `vxs view` runs again.");
      showStatus("disconnected", true);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/** @type {State | null} */
const embedded = JSON.parse(byId("state").textContent ?? "null");
if (embedded) viewer.show(embedded, "", "This page has no compiler. To change them, run `vxs view` on the script.");
else follow();
