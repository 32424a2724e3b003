// Drawing with WebGL 2: the shadows, the model, and the halo round what glows.

import { AXES, IDENTITY, add, corners, cross, dot, scaled } from "./maths.js";
import { WORDS } from "./mesher.js";
import { FACES, GLOWING, HALO, INKED, LINES, LIT, MOST_LAMPS, SCREEN, SIDE, SUN } from "./shaders.js";

/** @import { Camera } from "./camera.js" */
/** @import { Hit, Stage } from "./stage.js" */
/** @import { Affine, Vector } from "./types.js" */
/** @typedef {{ side: number, texture: WebGLTexture, buffer: WebGLFramebuffer }} Film */
/** @typedef {{ frame: Vector[], target: Vector, reach: Vector }} View */

const MOONLIGHT = [0.15, 0.19, 0.34];

const LIT_INK = [1, 0.85, 0.3, 0.42];

const CORNERS = [0, 1, 3, 0, 3, 2];

const AXIS_INKS = [
  [0.85, 0.25, 0.22, 0.9],
  [0.25, 0.62, 0.28, 0.9],
  [0.2, 0.4, 0.88, 0.9],
];

export class Painter {
  /** @type {Map<Uint32Array, WebGLTexture>} */
  #textures = new Map();
  /** How many quads the shared indices reach. */
  #indexed = 0;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.faces = link(gl, FACES, LIT);
    this.glowing = link(gl, FACES, GLOWING);
    this.tint = link(gl, FACES, INKED);
    this.lines = link(gl, LINES, INKED);
    this.halo = link(gl, SCREEN, HALO);
    this.shadows = film(gl, 1, 1024, gl.DEPTH_COMPONENT24);
    this.glows = film(gl, 2, 256, gl.RGBA8);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
    [gl.DEPTH_TEST, gl.CULL_FACE, gl.BLEND].forEach((feature) => gl.enable(feature));
    gl.depthFunc(gl.LEQUAL);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  clear() {
    this.#start(null);
  }

  /** @type {(stage: Stage, camera: Camera, hit: Hit | null) => void} */
  paint(stage, camera, hit) {
    const { gl } = this;
    const { canvas } = camera;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const away = corners(stage.bounds[0], stage.bounds[1]).map((point) => Math.hypot(...add(point, camera.target, -1)));
    const depth = 16 + 4 * Math.max(...away);
    const reach = [(camera.aspect * camera.span) / 2, camera.span / 2, -depth];
    const view = { frame: camera.frame, target: camera.target, reach };
    const sun = sunView(stage, camera);
    // A part's quads are the opaque ones, those of glass, and then the same two for what is lit.
    const placed = stage.placed().map(({ mesher, lit, limit, ...own }) => ({
      ...own,
      quads: [...mesher.update(limit), ...(lit?.update(limit) ?? [])],
    }));
    /** @type {Set<Uint32Array>} */
    const used = new Set(placed.flatMap(({ quads }) => quads));
    for (const [quads, texture] of this.#textures) {
      if (!used.has(quads) && this.#textures.delete(quads)) gl.deleteTexture(texture);
    }
    /** @type {(program: WebGLProgram, view: View, kind: number) => void} */
    const draw = (program, view, kind) => {
      this.#look(program, view);
      placed.forEach(({ matrix, glow, quads }, index) => {
        if (!quads[kind]?.length) return;
        // Later parts come forward a little, so that coincident faces do not flicker.
        const lift = (index + 1) * Math.min(0.004, 0.1 / placed.length) + (kind > 1 ? 0.02 : 0);
        this.#place(program, matrix, lift / -view.reach[2]);
        gl.uniform1f(gl.getUniformLocation(program, "shine"), glow);
        this.#quads(quads[kind]);
      });
    };
    const glows = stage.palette.finishes.some((finish) => finish & 255);
    this.#start(this.shadows);
    draw(this.glowing, sun, 0);
    if (glows) {
      this.#start(this.glows);
      gl.disable(gl.BLEND);
      draw(this.glowing, view, 0);
      gl.enable(gl.BLEND);
    }
    this.#start(null);
    this.#look(this.lines, view);
    this.#ground(stage.bounds);
    this.#light(stage, camera, sun);
    draw(this.faces, view, 0);
    gl.depthMask(false);
    draw(this.faces, view, 1);
    if (glows) this.#halo(camera.aspect);
    gl.useProgram(this.tint);
    gl.uniform4fv(gl.getUniformLocation(this.tint, "ink"), LIT_INK);
    [2, 3].forEach((kind) => draw(this.tint, view, kind));

    if (hit) {
      const box = corners(add(hit.own, [1, 1, 1], -0.03), add(hit.own, [1, 1, 1], 1.03));
      const edges = box.flatMap((point, corner) =>
        AXES.flatMap((i) => ((corner >> i) & 1 ? [] : [point, box[corner + (1 << i)]])),
      );
      this.#place(this.lines, hit.matrix, 0.15 / depth);
      this.#lines(edges, [1, 0.78, 0.15, 1]);
    }
  }

  /** @param {Film | null} film */
  #start(film) {
    const { gl } = this;
    gl.bindFramebuffer(gl.FRAMEBUFFER, film?.buffer ?? null);
    gl.viewport(0, 0, film?.side ?? gl.canvas.width, film?.side ?? gl.canvas.height);
    gl.depthMask(true);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  }

  /** @type {(program: WebGLProgram, view: View) => void} */
  #look(program, { frame, target, reach }) {
    const { gl } = this;
    gl.useProgram(program);
    gl.uniformMatrix3fv(gl.getUniformLocation(program, "eye"), false, frame.flat());
    gl.uniform3fv(gl.getUniformLocation(program, "target"), target);
    gl.uniform3fv(gl.getUniformLocation(program, "reach"), reach);
  }

  /** @type {(stage: Stage, camera: Camera, sun: View) => void} */
  #light(stage, { frame: [right, , back] }, sun) {
    const { gl, faces } = this;
    const at = (/** @type {string} */ name) => gl.getUniformLocation(faces, name);
    // The best-lit side of a cell has its own colour.
    const sides = AXES.map((i) => scaled(IDENTITY.slice(3 * i, 3 * i + 3), Math.sign(back[i])));
    const lights = sides
      .filter((side) => dot(side, back) > 0.1)
      .map((side) => 0.42 + 0.1 * side[1] - 0.09 * dot(side, right) + 0.72 * Math.max(dot(side, sun.frame[2]), 0));
    const lamps = stage.lamps().slice(0, MOST_LAMPS);
    gl.useProgram(faces);
    gl.uniform1i(at("shadows"), 1);
    gl.uniformMatrix3fv(at("sunFrame"), false, sun.frame.flat());
    gl.uniform3fv(at("sunTarget"), sun.target);
    gl.uniform1f(at("sunReach"), sun.reach[0]);
    gl.uniform1f(at("exposure"), 1 / Math.max(...lights));
    gl.uniform3fv(at("daylight"), stage.settings.isNight ? MOONLIGHT : [1, 1, 1]);
    gl.uniform1i(at("lampCount"), lamps.length);
    const numbers = lamps.map(({ position, range, light, way, cosines: [edge, core] }) => [
      position,
      range,
      light,
      edge,
      way,
      core,
    ]);
    if (lamps.length > 0) gl.uniform4fv(at("lamps"), numbers.flat(2));
  }

  /** @param {number} aspect */
  #halo(aspect) {
    const { gl, halo } = this;
    gl.activeTexture(gl.TEXTURE2);
    gl.generateMipmap(gl.TEXTURE_2D);
    gl.activeTexture(gl.TEXTURE0);
    gl.useProgram(halo);
    gl.uniform1i(gl.getUniformLocation(halo, "glows"), 2);
    gl.uniform1f(gl.getUniformLocation(halo, "aspect"), aspect);
    gl.blendFuncSeparate(gl.ONE, gl.ONE_MINUS_SRC_COLOR, gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  /**
   * A grid at y = 0, or under a model that goes lower, with the axes at its lowest corner.
   * @param {Vector[]} bounds
   */
  #ground([low, high]) {
    const size = add(high, low, -1);
    const step = 2 ** Math.max(0, Math.ceil(Math.log2(Math.sqrt(dot(size, size)) / 24)));
    const [from, to] = [low.map((part) => Math.floor(part / step) - 2), high.map((part) => Math.ceil(part / step) + 2)];
    const points = [];
    for (let x = from[0]; x <= to[0]; x++) points.push([x, 0, from[2]], [x, 0, to[2]]);
    for (let z = from[2]; z <= to[2]; z++) points.push([from[0], 0, z], [to[0], 0, z]);
    this.#place(this.lines, [...IDENTITY.slice(0, 9), 0, Math.min(low[1], 0), 0], 0);
    this.#lines(
      points.map((point) => scaled(point, step)),
      [0.42, 0.47, 0.55, 0.4],
    );
    const origin = scaled([from[0], 0, from[2]], step);
    AXES.forEach((i) => this.#lines([origin, add(origin, IDENTITY.slice(3 * i), 3 * step)], AXIS_INKS[i]));
  }

  /** @type {(program: WebGLProgram, matrix: Affine, lift: number) => void} */
  #place(program, matrix, lift) {
    const { gl } = this;
    gl.useProgram(program);
    gl.uniformMatrix4x3fv(gl.getUniformLocation(program, "model"), false, matrix);
    gl.uniform1f(gl.getUniformLocation(program, "lift"), lift);
  }

  /** @param {Uint32Array} quads */
  #quads(quads) {
    const { gl } = this;
    const count = quads.length / WORDS;
    const texture = this.#textures.get(quads) ?? gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    if (!this.#textures.has(quads)) {
      const [width, height] = [Math.min(count, SIDE), Math.ceil(count / SIDE)];
      const texels = new Uint32Array(WORDS * width * height);
      texels.set(quads);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32UI, width, height, 0, gl.RGBA_INTEGER, gl.UNSIGNED_INT, texels);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
      this.#textures.set(quads, texture);
    }
    if (this.#indexed < count) {
      this.#indexed = Math.max(count, 2 * this.#indexed);
      const indices = new Uint32Array(6 * this.#indexed).map((_, at) => 4 * Math.floor(at / 6) + CORNERS[at % 6]);
      gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indices, gl.STATIC_DRAW);
    }
    gl.drawElements(gl.TRIANGLES, 6 * count, gl.UNSIGNED_INT, 0);
  }

  /** @type {(points: Vector[], ink: number[]) => void} */
  #lines(points, ink) {
    const { gl } = this;
    gl.uniform4fv(gl.getUniformLocation(this.lines, "ink"), ink);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(points.flat()), gl.STREAM_DRAW);
    gl.enableVertexAttribArray(0);
    gl.drawArrays(gl.LINES, 0, points.length);
    gl.disableVertexAttribArray(0);
  }
}

/**
 * The sun moves with the eye. It sees the model with room round it for what a clip does.
 * @type {(stage: Stage, camera: Camera) => View}
 */
function sunView({ bounds: [low, high] }, { frame }) {
  const unit = (/** @type {Vector} */ way) => scaled(way, 1 / Math.hypot(...way));
  const back = unit(frame.reduce((sum, axis, i) => add(sum, axis, SUN[i]), [0, 0, 0]));
  const right = unit(cross(frame[1], back));
  const reach = 0.7 * Math.hypot(...add(high, low, -1));
  return {
    frame: [right, cross(back, right), back],
    target: scaled(add(low, high), 0.5),
    reach: [reach, reach, -reach],
  };
}

/**
 * A square texture to draw depths or colours on. It stays bound to its unit.
 * @type {(gl: WebGL2RenderingContext, unit: number, side: number, format: number) => Film}
 */
function film(gl, unit, side, format) {
  const [texture, buffer, isDepth] = [gl.createTexture(), gl.createFramebuffer(), format === gl.DEPTH_COMPONENT24];
  gl.activeTexture(gl.TEXTURE0 + unit);
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texStorage2D(gl.TEXTURE_2D, isDepth ? 1 : 6, format, side, side);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, isDepth ? gl.LINEAR : gl.LINEAR_MIPMAP_LINEAR);
  [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T].forEach((edge) => gl.texParameteri(gl.TEXTURE_2D, edge, gl.CLAMP_TO_EDGE));
  gl.bindFramebuffer(gl.FRAMEBUFFER, buffer);
  gl.framebufferTexture2D(
    gl.FRAMEBUFFER,
    isDepth ? gl.DEPTH_ATTACHMENT : gl.COLOR_ATTACHMENT0,
    gl.TEXTURE_2D,
    texture,
    0,
  );
  if (isDepth) {
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
  } else {
    const depths = gl.createRenderbuffer();
    gl.bindRenderbuffer(gl.RENDERBUFFER, depths);
    gl.renderbufferStorage(gl.RENDERBUFFER, gl.DEPTH_COMPONENT24, side, side);
    gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.RENDERBUFFER, depths);
  }
  gl.activeTexture(gl.TEXTURE0);
  return { side, texture, buffer };
}

/** @type {(gl: WebGL2RenderingContext, ...sources: string[]) => WebGLProgram} */
function link(gl, ...sources) {
  const program = gl.createProgram();
  sources.forEach((source, index) => {
    const shader = gl.createShader(index ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER);
    if (!shader) return;
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  });
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS))
    throw new Error(`a shader failed: ${gl.getProgramInfoLog(program)}`);
  return program;
}
