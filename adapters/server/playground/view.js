// Drawing a frame. All text goes in as text nodes, never as markup.

const SHOWN_HYPOTHESES = 5;
const SHOWN_ALTERNATIVES = 3;
const HUES = [160, 255, 55, 20, 305, 210, 345, 110, 280];
const SLOTS = ["destination", "source", "via", "avoid", "place", "category", "address", "preference", "time"];

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

const percent = (share) => `${Math.round(100 * share)}%`;
const nameOf = (value, words) =>
  Object.hasOwn(words.names, value) ? words.names[value] : value.replaceAll("_", " ");

function withProperty(made, name, value) {
  made.style.setProperty(name, value);
  return made;
}

function coloured(made, slot) {
  const sum = [...slot].reduce((total, letter) => total + letter.codePointAt(0), 0);
  const index = SLOTS.includes(slot) ? SLOTS.indexOf(slot) : sum % HUES.length;
  return withProperty(made, "--hue", HUES[index]);
}

const meter = (share) => withProperty(element("span", "meter"), "--share", share);

function drawLabels({ action, surface }, words) {
  byId("action-name").textContent = action ? nameOf(action.value, words) : "–";
  byId("action").textContent = action ? `${action.value} · ${percent(action.confidence)}` : "";
  byId("surface").textContent = surface ? `${nameOf(surface.value, words)} · ${percent(surface.confidence)}` : "";
}

function drawSentence(frame, words) {
  const characters = [...frame.text]; // offsets count code points, not UTF-16 units
  const pieces = [];
  let at = 0;
  for (const { slot, start, end, text } of frame.components.toSorted((a, b) => a.start - b.start)) {
    const mark = coloured(element("mark", "", text), slot);
    mark.dataset.slot = nameOf(slot, words);
    pieces.push(characters.slice(at, start).join(""), mark);
    at = end;
  }
  byId("sentence").replaceChildren(...pieces, characters.slice(at).join(""));
  byId("phase").textContent = frame.final ? words.final : words.partial;
  byId("phase").className = frame.final ? "tag" : "tag live";
  const phonemes = frame.trace.after.find(({ text }) => text === frame.text)?.phonemes ?? [];
  byId("phonemes").replaceChildren(...phonemes.map((word) => element("span", "", word)));
}

function slotCard(component, frame, words) {
  const { slot, value, text, confidence, normalized, place, alternatives = [] } = component;
  const tag = frame.doubtful.includes(slot)
    ? element("span", "tag doubtful", words.doubtful)
    : !frame.final && frame.settled.includes(slot) && element("span", "tag", words.settled);
  const canonical = typeof normalized === "object"
    ? Object.entries(normalized).map((pair) => element("span", "", pair.join(" ")))
    : [normalized].filter((form) => form && form !== value);
  const note = (caption, ...said) => element("p", "note", element("span", "", caption), ...said);
  const others = alternatives
    .slice(0, SHOWN_ALTERNATIVES)
    .map((other) => element("span", "other", other.value, element("small", "", percent(other.confidence))));
  const card = element(
    "li", "",
    element("p", "slot", nameOf(slot, words), tag, element("span", "share", percent(confidence))),
    element("p", "value", value, place?.kind && element("small", "", place.kind)),
    meter(confidence),
    value !== text && note(words.heardAs, text),
    canonical.length && note("→", ...canonical),
    others.length && note(words.alternatives, ...others),
  );
  return coloured(card, slot);
}

function drawHypotheses({ trace, text: chosen }) {
  const [before, after] = [trace.before, trace.after].map((list) => list.slice(0, SHOWN_HYPOTHESES));
  const row = ({ text, posterior, phonemes }) => {
    const share = element("span", "share", percent(posterior));
    const made = element("li", text === chosen ? "chosen" : "", element("span", "text", text), share);
    made.title = [text, phonemes?.join(" | ")].filter(Boolean).join("\n");
    return withProperty(made, "--share", posterior);
  };
  byId("before").replaceChildren(...before.map(row));
  byId("after").replaceChildren(...after.map(row));

  const moves = byId("moves");
  const rows = Math.max(before.length, after.length, 1);
  moves.setAttribute("viewBox", `0 0 1 ${rows}`);
  withProperty(moves, "--rows", rows).replaceChildren();
  before.forEach(({ text }, from) => {
    const to = after.findIndex((other) => other.text === text);
    if (to < 0) return;
    const path = document.createElementNS(moves.namespaceURI, "path");
    path.setAttribute("d", `M0 ${from + 0.5}C.5 ${from + 0.5} .5 ${to + 0.5} 1 ${to + 0.5}`);
    path.classList.toggle("chosen", text === chosen);
    moves.append(path);
  });
}

function drawTimes({ times }) {
  const longest = Math.max(...Object.values(times), 1e-6);
  byId("total").textContent = Object.values(times).reduce((sum, each) => sum + each, 0).toFixed(2);
  byId("stages").replaceChildren(
    ...Object.entries(times).map(([stage, time]) =>
      element("li", "", element("span", "", stage), meter(time / longest), element("span", "share", time.toFixed(2))),
    ),
  );
}

export function drawFrame(frame, words) {
  byId("result").hidden = false;
  drawLabels(frame, words);
  drawSentence(frame, words);
  byId("slots").replaceChildren(...frame.components.map((each) => slotCard(each, frame, words)));
  drawHypotheses(frame);
  drawTimes(frame);
  byId("json").textContent = JSON.stringify({ ...frame, trace: undefined }, null, 2);
}

export function drawProblem(message) {
  byId("problem").textContent = message;
  byId("problem").hidden = !message;
}
