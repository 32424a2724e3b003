// Stock Firefox, driven through WebDriver BiDi. Headless it may have no WebGL, so it gets a virtual display.
import { spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import puppeteer from "puppeteer-core";
import { findProgram } from "./session.js";
import { DESKTOP } from "./tab.js";

/** @param {(page: import("puppeteer-core").Page) => Promise<void>} use */
export async function withFirefox(use) {
  const display = spawn(findProgram("Xvfb"), ["-displayfd", "1", "-screen", "0", "1400x1100x24", "-nolisten", "tcp"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  try {
    const [number] = await Promise.race([once(display.stdout, "data"), once(display, "exit")]);
    if (display.exitCode !== null) throw new Error("Xvfb did not start");
    const browser = await puppeteer.launch({
      browser: "firefox",
      executablePath: findProgram("firefox-esr", "firefox"),
      headless: false,
      defaultViewport: DESKTOP,
      env: { ...process.env, DISPLAY: `:${String(number).trim()}`, MOZ_ENABLE_WAYLAND: "0" },
      // Firefox may otherwise refuse a software driver.
      extraPrefsFirefox: { "webgl.force-enabled": true },
    });
    await browser
      .newPage()
      .then(use)
      .finally(() => browser.close());
  } finally {
    display.kill();
  }
}
