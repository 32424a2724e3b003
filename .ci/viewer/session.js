// What a flow works with: a folder of its own, the servers that it starts there, and tabs.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import process from "node:process";
import { URL } from "node:url";
import { Tab } from "./tab.js";

/** @typedef {(session: Session) => Promise<void>} Flow */

/** @param {string[]} names */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!found) throw new Error(`${names[0]} is not on the PATH`);
  return found;
}

export class Session {
  /**
   * Whatever a page throws or logs as an error.
   * @type {string[]}
   */
  faults = [];
  /** @type {import("node:child_process").ChildProcess | null} */
  #server = null;
  #url = "http://127.0.0.1:0/";

  /**
   * @param {string} vxs
   * @param {string} folder
   * @param {import("playwright-core").BrowserContext} browser
   */
  constructor(vxs, folder, browser) {
    this.vxs = vxs;
    this.folder = folder;
    this.browser = browser;
  }

  /** @param {string} name */
  path(name) {
    return join(this.folder, name);
  }

  /** @type {(name: string, text: string | Buffer) => void} */
  save(name, text) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), text);
  }

  /** @param {string[]} call */
  run(...call) {
    execFileSync(this.vxs, call, { cwd: this.folder, stdio: "pipe" });
  }

  /**
   * A later server takes the place and the port of the one before.
   * @param {string[]} flags
   */
  async serve(...flags) {
    await this.stop();
    const call = ["view", ...flags, "--port", new URL(this.#url).port, "--json"];
    const server = (this.#server = spawn(this.vxs, call, { cwd: this.folder }));
    const said = String(await once(server.stdout, "data"));
    this.#url = JSON.parse(said).url;
    if (!this.#url) throw new Error(said);
  }

  async stop() {
    const server = this.#server;
    this.#server = null;
    if (server?.kill()) await once(server, "exit");
  }

  async open(url = this.#url) {
    const page = await this.browser.newPage();
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("dialog", (dialog) => this.faults.push(dialog.message()));
    page.on("console", (message) => {
      // The browser logs each request to a server that a flow has stopped.
      if (message.type() === "error" && !message.text().includes("net::ERR_")) this.faults.push(message.text());
    });
    await page.goto(url);
    return new Tab(page, this.folder);
  }
}
