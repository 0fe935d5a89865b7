// Asks weft. In an exported page there is no server, and the answers are those that the file holds.
import {selection, state} from "weft/state.js";

const CACHED_ANSWERS = 40;

/** Answers by selection, and then by question. @type {Record<string, Record<string, any>> | null} */
const held = JSON.parse(document.getElementById("answers")?.textContent || "null");
/** @type {Map<string, Promise<any>>} */
const cache = new Map();

export const isExported = held !== null;

/** @typedef {Record<string, string | number>} Query */

/** The nearest selection that an exported page holds: the snapshot, or else everything. */
export function heldSelection() {
  const wanted = Object.entries(selection()).map(([key, value]) => `${key}=${value}`);
  const nearest = [wanted.join("&"), `snapshot=${state.snapshot}`].find((key) => held?.[key]) ?? "";
  return {key: nearest, isExact: nearest === wanted.join("&")};
}

/** @param {string} question @param {Query} query */
function heldAnswer(question, query) {
  if (question === "source")
    return (
      held?.[""][`source/${query.id}`] ?? {
        missing: "This page was exported without this source. `weft export --source` includes it.",
      }
    );
  return held?.[heldSelection().key][question] ?? held?.[""][question];
}

/** @param {string} url @param {RequestInit} [options] */
export async function request(url, options) {
  const response = await fetch(`api/${url}`, options).catch(() => {
    throw new Error("weft is not answering. Run `weft view` again, and use its new address.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/**
 * Asks about the recording, whatever is selected.
 * @template {keyof Answers} Question
 * @param {Question} question
 * @param {Query} [query]
 * @returns {Promise<Answers[Question]>}
 */
export async function askRecording(question, query = {}) {
  if (held) return heldAnswer(question, query);
  const given = Object.entries(query).filter(([, value]) => value !== "");
  const url = `${question}?${new URLSearchParams(given.map(([key, value]) => [key, `${value}`]))}`;
  const answer = cache.get(url) ?? request(url);
  cache.delete(url);
  cache.set(url, answer);
  answer.catch(() => cache.delete(url));
  if (cache.size > CACHED_ANSWERS) cache.delete(cache.keys().next().value ?? "");
  return answer;
}

/**
 * Asks about the selection.
 * @template {keyof Answers} Question
 * @param {Question} question
 * @param {Query} [query]
 */
export function ask(question, query = {}) {
  const {from, until, focus, ...rest} = selection();
  const options = {
    ...rest,
    from: from ? `${from}ns` : "",
    until: until ? `${until}ns` : "",
    "function-id": focus ?? "",
  };
  return askRecording(question, {...options, ...query});
}

/** A function's figures, unless it has none in the selection. @param {string} number */
export async function askFunction(number) {
  const {rows} = await ask("functions", {id: number});
  return rows.find((row) => row.function === Number(number));
}

export function forgetAnswers() {
  cache.clear();
}
