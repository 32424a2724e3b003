// The model that several flows look at: a base 9 cells across, and an arm that turns.

export const MARKUP = "</script><img src=x onerror=alert(1)>";
export const SCRIPT = `import "./paint.vxs" as paint
param width = 9 min=3 max=15
define-part base {
  fill-box at=(0, 0, 0) size=(width, 4, 9) color=paint.main
  define-part arm pivot=(4.5, 4, 4.5) {
    fill-box at=(4, 4, 4) size=(1, 5, 1) color=#2060e0
    fill-box at=(4, 8, 5) size=(1, 1, 4) color=#f0c020
    define-joint yaw axis=y
  }
}
define-animation turn period-ms=1000 {
  add-keyframe joint=yaw t-ms=0 value=0 interp=linear
  add-keyframe joint=yaw t-ms=1000 value=360deg
}
`;

/** @type {(session: import("./session.js").Session, script?: string) => void} */
export function saveModel(session, script = SCRIPT) {
  session.save("model.vxs", script);
  session.save("paint.vxs", "export let main = #c04020");
}

/** @param {import("./session.js").Session} session */
export async function openModel(session) {
  saveModel(session);
  await session.serve("model.vxs");
  const tab = await session.open();
  await tab.shows("#summary", "333 voxels in 2 parts");
  await tab.press("top");
  return tab;
}
