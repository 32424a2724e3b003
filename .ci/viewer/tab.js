// A tab of the viewer, and what a user does in it.
import { join } from "node:path";

export const DESKTOP = { width: 1120, height: 800 };
export const PHONE = { width: 360, height: 740 };

export class Tab {
  /**
   * @param {import("playwright-core").Page} page
   * @param {string} folder
   */
  constructor(page, folder) {
    this.page = page;
    this.folder = folder;
  }

  /** @type {(selector: string, text: string | RegExp) => Promise<void>} */
  shows = (selector, hasText) => this.page.locator(selector, { hasText }).waitFor();

  /** @type {(selector: string) => Promise<void>} */
  hides = (selector) => this.page.locator(selector).waitFor({ state: "hidden" });

  /** @type {(count: number) => Promise<void>} */
  hasVoxels = (count) => this.shows("#summary", new RegExp(`(^|[^\\d,])${count.toLocaleString("en")} voxel`));

  settled = () => this.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");

  /** @type {(name: string) => Promise<void>} */
  press = (name) => this.page.getByRole("button", { name, exact: true }).click();

  /** @param {string} name */
  slider = (name) => this.page.getByRole("slider", { name, exact: true });

  /** @type {(name: string, value: number) => Promise<void>} */
  slide = (name, value) => this.slider(name).fill(`${value}`);

  /** @param {string} name */
  photograph = (name) => this.page.screenshot({ path: join(this.folder, `${name}.png`) });

  /**
   * What the card says of the voxel at some cells right of and below the middle of a model that has been fitted.
   * @type {(right: number, down: number, cellsAcross?: number) => Promise<string>}
   */
  async pointAt(right, down, cellsAcross = 9) {
    const pixels = 800 / (1.25 * cellsAcross);
    await this.page.mouse.move(400 + right * pixels, 400 + down * pixels);
    await this.settled();
    return (await this.page.isVisible("#pick")) ? this.page.innerText("#pick") : "nothing";
  }

  /**
   * The red, green and blue at some pixels of a PNG.
   * @type {(png: Buffer, places: number[][]) => Promise<number[][]>}
   */
  colorsIn(png, places) {
    /** @type {(given: [number[], number[][]]) => Promise<number[][]>} */
    const read = async ([bytes, places]) => {
      const picture = await globalThis.createImageBitmap(new globalThis.Blob([Uint8Array.from(bytes)]));
      const sheet = new globalThis.OffscreenCanvas(picture.width, picture.height).getContext("2d");
      sheet?.drawImage(picture, 0, 0);
      return places.map(([x, y]) => [...(sheet?.getImageData(x, y, 1, 1).data ?? [])].slice(0, 3));
    };
    return this.page.evaluate(read, /** @type {[number[], number[][]]} */ ([[...png], places]));
  }

  async canvas() {
    await this.page.mouse.move(1000, 5);
    await this.settled();
    return this.page.screenshot({ clip: { x: 0, y: 60, width: 800, height: 480 } });
  }
}
