// Light and dark: the system's choice until the user makes one.

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const root = document.documentElement;
/** @type {Map<string, string>} */
const colors = new Map();

/** @param {boolean} dark */
function apply(dark) {
  root.dataset.theme = dark ? "dark" : "light";
  colors.clear();
  dispatchEvent(new Event("themechange"));
}

export function isDark() {
  return root.dataset.theme === "dark";
}

// A cookie outlives the port, which is new each time; local storage would not.
export function toggleTheme() {
  apply(!isDark());
  document.cookie = `weft-theme=${root.dataset.theme}; max-age=31536000; path=/; samesite=strict`;
}

/** A variable of the style sheet, for drawing on a canvas. @param {string} name */
export function color(name) {
  if (!colors.has(name)) colors.set(name, getComputedStyle(root).getPropertyValue(`--${name}`));
  return colors.get(name) ?? "";
}

/** @param {string} text */
function hash(text) {
  let value = 2166136261;
  for (let i = 0; i < text.length; i++) value = Math.imul(value ^ text.charCodeAt(i), 16777619);
  return (value ^ (value >>> 15)) >>> 0;
}

const PROJECT_HUES = [72, 150, 20, 118, 335];
const SYSTEM_HUES = [245, 205, 290];
/** @type {Map<string, number>} */
const moduleHues = new Map();

/** Gives the project's modules warm colours and the system's cool ones. @param {Module[]} modules */
export function assignModuleColors(modules) {
  for (const system of [false, true]) {
    const hues = system ? SYSTEM_HUES : PROJECT_HUES;
    modules
      .filter((module) => module.system === system)
      .forEach((module, index) => moduleHues.set(module.name, hues[index % hues.length]));
  }
}

/** @param {string} module */
export function moduleColor(module) {
  const hue = moduleHues.get(module);
  return `oklch(0.74 ${hue === undefined ? 0 : 0.14} ${hue ?? 0})`;
}

/** The module's hue, shaded by name so that neighbours differ. @param {Named} named */
export function boxColor({name, module}) {
  const bits = hash(name);
  const hue = module ? moduleHues.get(module) : bits % 360;
  const lightness = (isDark() ? 0.43 : 0.83) + ((bits >>> 8) % 8) / 100;
  const chroma = hue === undefined ? 0 : isDark() ? 0.08 : 0.095;
  return `oklch(${lightness} ${chroma} ${(hue ?? 0) + ((bits >>> 16) % 25) - 12})`;
}

const saved = /\bweft-theme=(\w+)/.exec(document.cookie)?.[1];
apply(saved ? saved === "dark" : systemIsDark.matches);
systemIsDark.addEventListener("change", () => apply(systemIsDark.matches));
