// The playground: typing, speech and examples go to the server, and its frames to the view.

import { Link } from "./link.js";
import { byId, drawFrame, drawProblem, element } from "./view.js";
import { WORDS } from "./words.js";

const Recognition = window.SpeechRecognition ?? window.webkitSpeechRecognition;

const state = {
  language: localStorage.getItem("language") ?? (navigator.language.startsWith("ko") ? "ko" : "en"),
  modelLanguage: "",
  examples: [],
  example: null, // the one on show
  link: null,
  connected: false,
  frame: null,
  finals: 0,
  recognition: null,
};
const words = () => WORDS[state.language] ?? WORDS.en;

function drawPage() {
  document.documentElement.lang = state.language;
  for (const each of document.querySelectorAll("[data-word]")) each.textContent = words()[each.dataset.word];
  for (const each of document.querySelectorAll("[data-label]")) each.title = words()[each.dataset.label];
  byId("text").placeholder = words().placeholder;
  byId("language").textContent = words().otherLanguage;
  byId("status").textContent = state.connected ? words().connected : words().connecting;
  byId("status").classList.toggle("on", state.connected);
  byId("examples").replaceChildren(...state.examples.map(exampleButton));
  markExample();
  if (state.frame) drawFrame(state.frame, words());
}

function exampleButton(example) {
  const button = element("button", "", example.label[state.language]);
  button.type = "button";
  button.onclick = () => showExample(example);
  return button;
}

function markExample() {
  [...byId("examples").children].forEach((button, at) => {
    button.setAttribute("aria-pressed", state.examples[at] === state.example);
  });
}

function showExample(example) {
  state.example = example;
  byId("text").value = example.nbest[0].text;
  byId("asked").value = example.context?.asked_slot ?? "";
  byId("offered").value = example.context?.offered?.join(", ") ?? "";
  byId("context").open = Boolean(byId("asked").value || byId("offered").value);
  configure();
  send(true);
}

function configure() {
  const threshold = byId("threshold").valueAsNumber;
  byId("threshold-value").textContent = `${Math.round(100 * threshold)}%`;
  const context = {
    position: null,
    places: null,
    ...state.example?.context,
    asked_slot: byId("asked").value.trim() || null,
    offered: byId("offered").value.split(",").map((name) => name.trim()).filter(Boolean),
  };
  state.link?.configure({ times: true, trace: true, threshold, context });
}

function send(final) {
  const heard = state.example ? { nbest: state.example.nbest } : { text: byId("text").value };
  state.link?.send({ type: "hypothesis", id: `page-${state.finals}`, final, ...heard });
  if (final) state.finals += 1;
  markExample();
}

function onReply(reply) {
  drawProblem(reply.type === "error" ? reply.message : "");
  if (reply.type !== "frame") return;
  state.frame = reply;
  drawFrame(reply, words());
}

function onState(connected) {
  state.connected = connected;
  drawPage();
  if (!connected || state.frame) return;
  if (byId("text").value) send(true);
  else if (state.examples.length) showExample(state.examples[0]);
}

function toggleMicrophone() {
  if (!Recognition) return drawProblem(words().noSpeech);
  if (state.recognition) return state.recognition.stop();
  const recognition = new Recognition();
  Object.assign(recognition, { lang: state.modelLanguage, interimResults: true, maxAlternatives: 10 });
  recognition.onresult = ({ resultIndex, results }) => {
    const plain = Array.from(results, (result) => ({
      isFinal: result.isFinal,
      alternatives: Array.from(result, ({ transcript, confidence }) => ({ transcript, confidence })),
    }));
    byId("text").value = plain.map((result) => result.alternatives[0]?.transcript ?? "").join("");
    state.link?.send({ resultIndex, results: plain });
  };
  recognition.onerror = ({ error }) => drawProblem(`${words().speechFailed} ${error}`);
  recognition.onend = () => {
    state.link?.send({ type: "end" });
    state.recognition = null;
    byId("microphone").setAttribute("aria-pressed", false);
  };
  Object.assign(state, { recognition, example: null });
  markExample();
  byId("microphone").setAttribute("aria-pressed", true);
  recognition.start();
}

async function connect(token) {
  const response = await fetch("info", { headers: token ? { Authorization: `Bearer ${token}` } : {} });
  byId("token-form").hidden = response.status !== 401;
  if (response.status === 401) return drawProblem(token ? words().wrongToken : "");
  const [info, examples] = await Promise.all([response.json(), fetch("examples.json").then((got) => got.json())]);
  state.modelLanguage = info.language;
  state.examples = examples[info.language] ?? [];
  state.link = new Link({ token, onReply, onState });
  drawProblem("");
  configure();
}

const tryToConnect = (token) => connect(token).catch((error) => drawProblem(error.message));

byId("token-form").onsubmit = (event) => {
  event.preventDefault();
  tryToConnect(byId("token").value.trim());
};
byId("say").onsubmit = (event) => {
  event.preventDefault();
  send(true);
};
byId("text").oninput = () => {
  state.example = null;
  send(false);
};
byId("context").oninput = () => {
  configure();
  send(true);
};
byId("microphone").onclick = toggleMicrophone;
byId("language").onclick = () => {
  state.language = state.language === "ko" ? "en" : "ko";
  localStorage.setItem("language", state.language);
  drawPage();
};

drawPage();
tryToConnect("");
