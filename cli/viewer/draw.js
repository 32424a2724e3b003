// Drawing with WebGL 2. The light is that of the compiler's pictures, without cast shadows.

import { AXES, IDENTITY, add, corners, dot, scaled } from "./maths.js";
import { LEANS, WORDS } from "./mesher.js";

/** @import { Camera } from "./camera.js" */
/** @import { Hit, Stage } from "./stage.js" */
/** @import { Affine, Vector } from "./types.js" */

/** The width of a texture of quads. Every WebGL 2 allows it. */
const SIDE = 2048;

const PROJECT = `#version 300 es
uniform mat4x3 model;
uniform mat3 eye;
uniform vec3 target, reach;
uniform float lift;
vec4 project(vec3 point) {
  return vec4((model * vec4(point, 1) - target) * eye / reach - vec3(0, 0, lift), 1);
}`;

const FACES = `${PROJECT}
uniform highp usampler2D quads;
uniform float shine;
out vec4 color;
const float OPENNESS[4] = float[](1.0, 0.70, 0.55, 0.42);
const vec3 SUN = vec3(-0.42, 0.58, 0.70);
void main() {
  // Quads are read from a texture, since an instance of two triangles is slow, above all without a graphics card.
  uvec4 quad = texelFetch(quads, ivec2(gl_VertexID >> 2 & ${SIDE - 1}, gl_VertexID >> ${2 + Math.log2(SIDE)}), 0);
  int face = int(quad.z & 7u), axis = face >> 1, side = face & 1;
  // It is wound the other way on a face that looks down its axis.
  ivec2 corner = ivec2(gl_VertexID, gl_VertexID >> 1) & 1;
  corner = side == 1 ? corner : corner.yx;
  mat3 axes = mat3(1);
  bool leans = (quad.z & ${LEANS}u) != 0u;
  vec2 size = leans ? vec2(1) : vec2(quad.y >> 16 & 255u, quad.y >> 24);
  // Quads overlap a little, so that no crack opens where they meet in a T.
  vec2 along = vec2(corner) * (size + 0.002) - 0.001;
  vec3 u = axes[(axis + 1) % 3], v = axes[(axis + 2) % 3];
  vec3 cell = vec3(ivec3(quad.x << 16, quad.x, quad.y << 16) >> 16);
  gl_Position = project(cell + axes[axis] * float(side) + u * along.x + v * along.y);

  vec2 lean = leans ? vec2(ivec2(quad.y << 8, quad.y) >> 24) / 127.0 : vec2(0);
  // As in the pictures, a slope keeps a trace of its faces.
  vec3 outward = 2.0 * (lean.x * u + lean.y * v) + (1.16 - 0.84 * dot(lean, lean)) * axes[axis] * float(2 * side - 1);
  vec3 normal = normalize(outward * inverse(mat3(model)));
  float open = OPENNESS[int(quad.z >> (8 + 2 * corner.x + 4 * corner.y) & 3u)];
  float light = (0.40 + 0.06 * normal.y) * open + 0.72 * max(dot(normal * eye, SUN), 0.0) * (0.4 + 0.6 * open);
  vec4 own = vec4(uvec4(quad.w) >> uvec4(0, 8, 16, 24) & 255u) / 255.0;
  float glow = shine * float(quad.z >> 16 & 255u) / 255.0, metal = float(quad.z >> 24) / 255.0;
  light = mix(light * mix(1.0, 0.55 + 0.6 * light, metal), 1.0, glow);
  color = vec4(own.rgb * pow(min(light, max(glow, 1.0)), 1.0 / 2.2), 1) * own.a;
}`;

const LINES = `${PROJECT}
layout(location = 0) in vec3 point;
uniform vec4 ink;
out vec4 color;
void main() {
  gl_Position = project(point);
  color = vec4(ink.rgb, 1) * ink.a;
}`;

const FILL = `#version 300 es
precision mediump float;
in vec4 color;
out vec4 pixel;
void main() { pixel = color; }`;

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
    this.faces = link(gl, FACES);
    this.lines = link(gl, LINES);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
    [gl.DEPTH_TEST, gl.CULL_FACE, gl.BLEND].forEach((feature) => gl.enable(feature));
    gl.depthFunc(gl.LEQUAL);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.enableVertexAttribArray(0);
  }

  /** @type {(stage: Stage, camera: Camera, hit: Hit | null) => void} */
  paint(stage, camera, hit) {
    const { gl } = this;
    const { canvas } = camera;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.depthMask(true);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    const depth =
      16 +
      4 *
        Math.max(
          ...corners(stage.bounds[0], stage.bounds[1]).map((point) => Math.hypot(...add(point, camera.target, -1))),
        );
    for (const program of [this.faces, this.lines]) {
      gl.useProgram(program);
      gl.uniformMatrix3fv(gl.getUniformLocation(program, "eye"), false, camera.frame.flat());
      gl.uniform3fv(gl.getUniformLocation(program, "target"), camera.target);
      gl.uniform3f(gl.getUniformLocation(program, "reach"), (camera.aspect * camera.span) / 2, camera.span / 2, -depth);
    }
    this.#ground(stage.bounds);

    const unused = new Set(this.#textures.keys());
    const placed = stage.placed().map(({ matrix, mesher, limit, glow }) => ({ matrix, glow, quads: mesher.update(limit) }));
    for (const kind of [0, 1]) {
      gl.depthMask(kind === 0);
      placed.forEach(({ matrix, glow, quads }, index) => {
        unused.delete(quads[kind]);
        // Later parts come forward a little, so that coincident faces do not flicker.
        this.#place(this.faces, matrix, ((index + 1) * Math.min(0.004, 0.1 / placed.length)) / depth);
        gl.uniform1f(gl.getUniformLocation(this.faces, "shine"), glow);
        this.#quads(quads[kind]);
      });
    }
    unused.forEach((quads) => (gl.deleteTexture(this.#textures.get(quads) ?? null), this.#textures.delete(quads)));

    if (hit) {
      const box = corners(add(hit.own, [1, 1, 1], -0.03), add(hit.own, [1, 1, 1], 1.03));
      const edges = box.flatMap((point, corner) =>
        AXES.flatMap((i) => ((corner >> i) & 1 ? [] : [point, box[corner + (1 << i)]])),
      );
      this.#place(this.lines, hit.matrix, 0.15 / depth);
      this.#lines(edges, [1, 0.78, 0.15, 1]);
    }
  }

  /**
   * A grid at y = 0, with the axes at its lowest corner.
   * @param {Vector[]} bounds
   */
  #ground([low, high]) {
    const size = add(high, low, -1);
    const step = 2 ** Math.max(0, Math.ceil(Math.log2(Math.sqrt(dot(size, size)) / 24)));
    const [from, to] = [low.map((part) => Math.floor(part / step) - 2), high.map((part) => Math.ceil(part / step) + 2)];
    const points = [];
    for (let x = from[0]; x <= to[0]; x++) points.push([x, 0, from[2]], [x, 0, to[2]]);
    for (let z = from[2]; z <= to[2]; z++) points.push([from[0], 0, z], [to[0], 0, z]);
    this.#place(this.lines, IDENTITY, 0);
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
    if (quads.length === 0) return;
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
    gl.drawArrays(gl.LINES, 0, points.length);
  }
}

/** @type {(gl: WebGL2RenderingContext, vertexSource: string) => WebGLProgram} */
function link(gl, vertexSource) {
  const program = gl.createProgram();
  [vertexSource, FILL].forEach((source, index) => {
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
