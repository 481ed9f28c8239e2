// Questions, and answers with their evidence.

import { address, call, frameAddress } from "./api.js";
import { checkbox, el, failure, fill, paged, thumbnail, waiting } from "./dom.js";
import { clock, joined, percent, pictured, sentence, span } from "./words.js";

const SOURCES = { graph: "From the graph", model: "From the model", frames: "From the frames" };
const EVIDENCE_SHOWN = 6;

export function askPanel(scene) {
  const question = el("input", {
    type: "text",
    required: true,
    maxLength: 2000,
    ariaLabel: "Question",
    placeholder: "Ask about this clip",
    title: "To offer choices: question | one | other",
  });
  const compare = checkbox("Compare with frames", {});
  // The model loads while the question is typed. If it cannot, the question reports why.
  compare.addEventListener("change", () => call(address(["model"]), "POST").catch(() => {}), {
    once: true,
  });
  compare.title = "Also let the model answer from the video alone, without the graph";
  compare.hidden = !scene.clip.path;
  const submit = el("button.primary", {}, "Ask");
  const answers = el("div.answers", { ariaLive: "polite" });
  const [main] = scene.entities.values();
  const ideas = [
    "What happens in this clip?",
    ...(main ? [`What is the ${main.label} doing?`] : []),
  ];
  const suggest = (text) => () => {
    question.value = text;
    submit.click();
  };

  async function ask(event) {
    event.preventDefault();
    const [text, ...choices] = question.value.split("|").map((part) => part.trim());
    const modes = compare.firstChild.checked ? ["graph", "direct"] : ["auto"];
    const cards = modes.map(() =>
      el("div.answer", {}, waiting("Working… The first look at frames also loads the model.")),
    );
    fill(answers, cards);
    submit.disabled = true;
    for (const [index, mode] of modes.entries()) {
      const body = { question: text, choices, mode };
      const content = await call(address(["clips", scene.clip.id, "ask"]), "POST", body).then(
        (answer) => answerCard(scene, answer),
        failure,
      );
      fill(cards[index], content);
    }
    submit.disabled = false;
  }

  return el(
    "section.panel.ask",
    {},
    el("div.heading", {}, el("h2", {}, "Ask"), compare),
    el("form", { onsubmit: ask }, question, submit),
    el(
      "div.actions.ideas",
      {},
      ideas.map((text) => el("button", { onclick: suggest(text) }, text)),
    ),
    answers,
  );
}

function answerCard(scene, answer) {
  const { evidence, frames_s, basis, confidence, seconds, reason, unchecked, read_as } = answer;
  const proofs = [
    ...evidence.map((fact) => ({ ...fact, text: sentence(fact, scene.name), when: span(fact) })),
    ...answer.keyframes.map((keyframe) => ({
      start_s: keyframe.start_s,
      end_s: keyframe.start_s,
      text: pictured(keyframe, scene.name),
      when: span(keyframe),
    })),
    ...frames_s.map((start_s) => ({ start_s, end_s: start_s, when: clock(start_s) })),
  ];
  const draw = ({ start_s, end_s, text, when }) =>
    el(
      "button.proof",
      { onclick: () => scene.seek(start_s) },
      thumbnail(frameAddress(scene.clip, (start_s + end_s) / 2), el("span.stamp", {}, when)),
      text,
    );
  return [
    el("p.reply", {}, answer.answer ?? `Cannot tell: ${reason}.`),
    el("p.reading", {}, joined(read_as, unchecked.length ? `Not checked: ${unchecked.join(", ")}` : "")),
    el(
      "small",
      {},
      joined(SOURCES[basis], answer.answer && `${percent(confidence)} sure`, `${seconds.toFixed(2)} s`),
    ),
    paged(el("div.proofs"), proofs, draw, EVIDENCE_SHOWN),
  ];
}
