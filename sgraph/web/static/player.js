// The video and its controls. Until it can play, the frame at the playhead stands in for it.

import { address, call, frameAddress, pause } from "./api.js";
import { boxLayer } from "./boxes.js";
import { checkbox, el, fill, retry } from "./dom.js";
import { clock, percent } from "./words.js";

const POLL_MS = 400;
const STILL_SIDE = 1280;

// A click leaves the focus on a control too, but only someone who tabbed there means to press it.
let isTabbing = false;
addEventListener("keydown", ({ key }) => void (isTabbing ||= key === "Tab"));
addEventListener("pointerdown", () => void (isTabbing = false));

export function playerPanel(scene, signal) {
  const { clip } = scene;
  const video = el("video", { playsInline: true, muted: true, hidden: true });
  const still = el("img", { alt: "The frame at the playhead", hidden: true });
  const boxes = boxLayer(scene);
  const notice = el("p.notice", { role: "status" });
  const play = el("button.play", {
    ariaLabel: "Play",
    title: "Play (Space)",
    disabled: true,
    onclick: toggle,
  });
  const time = el("span.time");
  const slider = el("input", {
    type: "range",
    max: scene.length_s,
    step: "any",
    ariaLabel: "Playhead",
    oninput: () => scene.seek(slider.valueAsNumber),
  });
  const marks = scene.events.map((event) =>
    el("i", { style: { left: `${(100 * event.start_s) / scene.length_s}%` } }),
  );
  const showMarks = () =>
    marks.forEach((mark, i) => (mark.hidden = scene.events[i].verdict === "dismissed"));
  scene.on("verdict", showMarks);
  showMarks();
  let wantsStills = false;

  function toggle() {
    if (play.disabled) return;
    if (video.paused) video.play().catch(console.warn);
    else video.pause();
  }

  function follow() {
    scene.advance(video.currentTime);
    if (!video.paused) requestAnimationFrame(follow);
  }

  function showStill() {
    const src = frameAddress(clip, scene.time_s, STILL_SIDE);
    if (wantsStills && still.complete && still.getAttribute("src") !== src) still.src = src;
  }

  async function load(copy) {
    const url = (name) => address(["clips", clip.id, name], { copy });
    const fail = (text) => fill(notice, text, " ", retry(load.bind(null, copy)));
    try {
      for (let job; !signal.aborted && (job = await call(url("playback"), "POST"));) {
        notice.textContent = `Converting for playback, ${percent(job.progress)}. You can seek meanwhile.`;
        wantsStills = true;
        showStill();
        await pause(POLL_MS);
      }
    } catch (error) {
      fail(error.message);
      return;
    }
    if (signal.aborted) return;
    video.onerror = () => {
      if (copy) fail("The video stopped. Check that sgraph serve runs.");
      else load(true);
    };
    video.onloadedmetadata = () => {
      // A browser that lacks the codec may play the sound alone.
      if (!video.videoWidth) return video.onerror();
      video.currentTime = scene.time_s;
      notice.textContent = "";
      video.hidden = play.disabled = wantsStills = false;
      still.hidden = true;
    };
    video.src = url("video");
  }

  still.onload = () => {
    still.hidden = !wantsStills;
    showStill();
  };
  still.onerror = () => (notice.textContent = "The picture is gone or damaged. Ingest it again.");
  video.onplay = video.onpause = () => {
    play.ariaLabel = video.paused ? "Play" : "Pause";
    if (!video.paused) follow();
  };
  scene.on("time", () => {
    slider.value = scene.time_s;
    slider.ariaValueText = clock(scene.time_s);
    time.textContent = `${clock(scene.time_s)} / ${clock(scene.length_s)}`;
  });
  scene.on("seek", () => {
    if (video.readyState) video.currentTime = scene.time_s;
    showStill();
  });
  addEventListener("keydown", (event) => shortcut(event, scene, toggle), { signal });
  signal.addEventListener("abort", () => {
    video.removeAttribute("src");
    video.load();
  });

  if (!clip.path)
    notice.textContent = "This clip is a graph with no video. Its facts are all here.";
  else if (clip.duration_s) load(false);
  else wantsStills = true;

  const shape = { "--shape": clip.width && clip.height ? clip.width / clip.height : 16 / 9 };
  return el(
    "section.panel.player",
    { ariaLabel: "Video" },
    el(
      "div.stage",
      { style: shape },
      el("div.picture", { onclick: toggle }, video, heldFrame(video), still, boxes),
      notice,
    ),
    el(
      "div.controls",
      {},
      play,
      time,
      el("div.scrubber", {}, el("div.marks", {}, marks), slider),
      checkbox("Boxes", { checked: true, onchange: (e) => (boxes.hidden = !e.target.checked) }),
      checkbox("Sound", { onchange: (e) => (video.muted = !e.target.checked) }),
    ),
  );
}

/** After two seeks in quick succession, Chromium can leave the first one's frame on the screen. */
function heldFrame(video) {
  const canvas = el("canvas", { hidden: true });
  function paint() {
    canvas.hidden = !video.paused;
    if (canvas.hidden) return;
    [canvas.width, canvas.height] = [video.videoWidth, video.videoHeight];
    canvas.getContext("2d").drawImage(video, 0, 0);
  }
  video.addEventListener("seeked", paint);
  video.addEventListener("play", paint);
  // The frame itself may arrive just after the seek has ended.
  video.addEventListener("seeking", () => video.requestVideoFrameCallback?.(paint));
  return canvas;
}

function shortcut(event, scene, toggle) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("select, input:not([type=range], [type=checkbox])")) return;
  const far = event.shiftKey ? 10 : 1;
  const step_s = { ArrowLeft: -far, ArrowRight: far, ",": -0.1, ".": 0.1 }[key];
  const presses = isTabbing && target.matches("button, summary, [type=checkbox]");
  if (step_s) scene.seek(scene.time_s + step_s);
  else if (key === "k" || (key === " " && !presses)) toggle();
  else return;
  event.preventDefault();
}
