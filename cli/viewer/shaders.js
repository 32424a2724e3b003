// The shaders. Their light is that of the compiler's preview pictures.

import { LEANS } from "./mesher.js";

/** The width of a texture of quads. Every WebGL 2 allows it. */
export const SIDE = 2048;

export const MOST_LAMPS = 32;
/** The way to the sun, in the eye's frame. */
export const SUN = [-0.42, 0.58, 0.7];

const PROJECT = `#version 300 es
uniform mat4x3 model;
uniform mat3 eye;
uniform vec3 target, reach;
uniform float lift;
vec4 project(vec3 point) {
  return vec4((model * vec4(point, 1) - target) * eye / reach - vec3(0, 0, lift), 1);
}`;

export const FACES = `${PROJECT}
uniform highp usampler2D quads;
uniform float shine;
flat out vec4 own;
flat out vec3 normal;
flat out vec2 finish;
out vec3 place;
out float open;
const float OPENNESS[4] = float[](1.0, 0.70, 0.55, 0.42);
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
  vec3 point = cell + axes[axis] * float(side) + u * along.x + v * along.y;
  gl_Position = project(point);
  place = model * vec4(point, 1);

  vec2 lean = leans ? vec2(ivec2(quad.y << 8, quad.y) >> 24) / 127.0 : vec2(0);
  // As in the pictures, a slope keeps a trace of its faces.
  vec3 outward = 2.0 * (lean.x * u + lean.y * v) + (1.16 - 0.84 * dot(lean, lean)) * axes[axis] * float(2 * side - 1);
  normal = normalize(outward * inverse(mat3(model)));
  open = OPENNESS[int(quad.z >> (8 + 2 * corner.x + 4 * corner.y) & 3u)];
  own = vec4(uvec4(quad.w) >> uvec4(0, 8, 16, 24) & 255u) / 255.0;
  own.rgb = pow(own.rgb, vec3(2.2));
  finish = vec2(shine * float(quad.z >> 16 & 255u), quad.z >> 24) / 255.0;
}`;

const FRAGMENT = `#version 300 es
precision highp float;
out vec4 pixel;`;

export const LIT = `${FRAGMENT}
flat in vec4 own;
flat in vec3 normal;
flat in vec2 finish;
in vec3 place;
in float open;
uniform highp sampler2DShadow shadows;
uniform mat3 eye, sunFrame;
uniform vec3 sunTarget, daylight;
uniform float sunReach, exposure;
uniform int lampCount;
// For each lamp: its place and range, its light and the cosine at its beam's edge, its way and the cosine of its core.
uniform vec4 lamps[${3 * MOST_LAMPS}];
void main() {
  float texel = 2.0 * sunReach / float(textureSize(shadows, 0).x);
  vec3 seen = (place + 1.8 * texel * normal - sunTarget) * sunFrame / sunReach * vec3(0.5, 0.5, -0.5) + 0.5;
  float sky = exposure * (0.42 + 0.10 * normal.y - 0.09 * dot(normal, eye[0]));
  float sun = exposure * 0.72 * max(dot(normal, sunFrame[2]), 0.0);
  float day = sky * open + sun * (0.4 + 0.6 * open) * texture(shadows, seen);
  vec3 light = daylight * day;
  for (int at = 0; at < 3 * lampCount; at += 3) {
    vec3 way = normalize(lamps[at].xyz - place);
    float fade = max(1.0 - distance(lamps[at].xyz, place) / lamps[at].w, 0.0), facing = dot(way, normal);
    float beam = (-dot(way, lamps[at + 2].xyz) - lamps[at + 1].w) / (lamps[at + 2].w - lamps[at + 1].w);
    light += lamps[at + 1].rgb * fade * fade * clamp(beam, 0.0, 1.0) * open * (facing > 0.0 ? 0.35 + 0.65 * facing : 0.0);
  }
  float turned = min(sky + sun, 1.0), darkness = max(1.0 - max(own.r, max(own.g, own.b)) / 0.06, 0.0);
  vec3 color = own.rgb * (1.0 - 0.45 * finish.y * max(1.0 - day, 0.0)) + 0.19 * darkness * turned * turned * (1.0 - turned);
  color = color * light * max(1.0 - finish.x, 0.0) + own.rgb * finish.x;
  pixel = vec4(pow(min(color, 1.0), vec3(1.0 / 2.2)), 1) * own.a;
}`;

export const GLOWING = `${FRAGMENT}
flat in vec4 own;
flat in vec2 finish;
void main() { pixel = vec4(own.rgb, 1) * finish.x; }`;

export const LINES = `${PROJECT}
layout(location = 0) in vec3 point;
void main() { gl_Position = project(point); }`;

export const INKED = `${FRAGMENT}
uniform vec4 ink;
void main() { pixel = vec4(ink.rgb, 1) * ink.a; }`;

export const SCREEN = `#version 300 es
out vec2 place;
void main() {
  place = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
  gl_Position = vec4(2.0 * place - 1.0, -1, 1);
}`;

export const HALO = `${FRAGMENT}
in vec2 place;
uniform sampler2D glows;
uniform float aspect;
void main() {
  vec3 halo = vec3(0);
  for (float tap = 0.5; tap < 16.0; tap++) {
    vec2 away = vec2(cos(2.4 * tap) / aspect, sin(2.4 * tap)) * tap * 0.002;
    halo += textureLod(glows, place + away, 1.0 + tap / 6.0).rgb / 30.0;
  }
  halo *= 1.0 - textureLod(glows, place, 0.0).a;
  float peak = max(halo.r, max(halo.g, halo.b));
  pixel = vec4(pow(halo / (peak + 1e-5), vec3(1.0 / 2.2)), 1) * 0.8 * pow(peak, 0.7);
}`;
