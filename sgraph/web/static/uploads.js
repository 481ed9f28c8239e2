// Adding videos, by button or by dropping them anywhere, and following their progress.

import { UNREACHABLE, address, call, clipLink, isRefusal, pause, problem, settings } from "./api.js";
import { el, fill } from "./dom.js";
import { percent } from "./words.js";

const POLL_MS = 700;
const OUTCOMES = {
  added: "Added.",
  known: "This video is here already, so nothing was changed.",
  restored: "Its graph was here already, and now has its video again.",
};
// Chromium offers a dragged picture as a file, so a drag that starts on the page is marked.
const OWN_DRAG = "application/x-sgraph";
const list = document.querySelector("#uploads");
const picker = document.querySelector("#files");
const curtain = document.querySelector("#drop");

export const chooseFiles = () => picker.click();

export function watchUploads(onAdded) {
  let [queue, unsent] = [Promise.resolve(), 0];
  function add(files) {
    for (const file of files) {
      const row = addRow(file.name);
      row.show("Waiting to be copied");
      unsent += 1;
      queue = queue.then(() => send(file, row, onAdded)).finally(() => (unsent -= 1));
    }
  }
  addEventListener("beforeunload", (event) => unsent && event.preventDefault());
  document.querySelector("#add").onclick = chooseFiles;
  picker.onchange = () => {
    add([...picker.files]);
    picker.value = "";
  };
  const bringsFiles = ({ dataTransfer: { types } }) =>
    types.includes("Files") && !types.includes(OWN_DRAG);
  addEventListener("dragstart", ({ dataTransfer }) => dataTransfer.setData(OWN_DRAG, "1"));
  addEventListener("dragover", (event) => {
    if (!bringsFiles(event)) return;
    event.preventDefault();
    curtain.hidden = false;
  });
  curtain.ondragleave = () => (curtain.hidden = true);
  addEventListener("drop", (event) => {
    if (!bringsFiles(event)) return;
    event.preventDefault();
    curtain.hidden = true;
    add([...event.dataTransfer.files]);
  });
  call(address(["uploads"])).then((jobs) => {
    for (const job of jobs) if (job.status !== "done") follow(job, addRow(job.name), onAdded);
  }, console.warn);
}

function addRow(name) {
  const [bar, state] = [el("progress", { ariaLabel: name }), el("span.state", { role: "status" })];
  const close = el("button.quiet", {}, "Stop");
  const node = el("div.upload", {}, el("b", {}, name), bar, state, close);
  const row = {
    node,
    isStopped: false,
    onclose: () => node.remove(),
    show(text, share) {
      if (state.textContent !== text) state.textContent = text;
      if (share) bar.value = share;
      else bar.removeAttribute("value");
    },
    end(kind, ...content) {
      node.classList.add(kind);
      bar.remove();
      fill(state, content);
      close.textContent = "Close";
      close.disabled = false;
    },
  };
  close.onclick = () => {
    row.isStopped = close.disabled = true;
    row.onclose();
  };
  list.append(node);
  return row;
}

async function send(file, row, onAdded) {
  try {
    const limit = (await settings()).max_upload_bytes;
    if (file.size > limit) {
      throw new Error(`Over the limit of ${limit / 2 ** 20} MiB. Add it with sgraph ingest.`);
    }
    if (!row.isStopped) follow(await post(file, row), row, onAdded);
  } catch (error) {
    row.onclose = () => row.node.remove();
    row.end("failed", error.message);
  }
}

// Unlike fetch, XMLHttpRequest tells how much has been sent.
function post(file, row) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", address(["uploads"], { name: file.name }));
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => row.show("Copying…", loaded / total);
    request.onload = () =>
      request.status === 202
        ? resolve(request.response)
        : reject(problem(request.response, request.status));
    request.onerror = request.onabort = () =>
      reject(new Error(`If that was a folder, drop the files in it. Otherwise: ${UNREACHABLE}`));
    row.onclose = () => {
      request.abort();
      row.node.remove();
    };
    // Once the server has the whole file, only stopping its job stops it.
    request.upload.onload = () => (row.onclose = () => row.show("Stopping…"));
    request.send(file);
  });
}

/** A row goes only when the server has heard of its Stop, so a failed call is made again. */
async function follow(job, row, onAdded) {
  const url = (values) => address(["uploads", job.id], values);
  let wake = () => {};
  row.onclose = () => {
    row.show("Stopping…");
    wake();
  };
  for (let trouble = null; row.isStopped || ["waiting", "running"].includes(job.status);) {
    row.show(trouble ?? doing(job), job.progress);
    if (trouble || !row.isStopped)
      await Promise.race([pause(POLL_MS), new Promise((resolve) => (wake = resolve))]);
    try {
      if (row.isStopped) {
        // The job may have ended since the last poll.
        await call(url({ undo: true }), "DELETE");
        return row.node.remove();
      }
      [job, trouble] = [await call(url()), null];
    } catch (error) {
      trouble = "The server does not answer. Still trying…";
      if (!isRefusal(error)) continue;
      job = { ...job, error: error.message };
      break;
    }
  }
  row.onclose = () => {
    row.node.remove();
    call(url(), "DELETE").catch(console.warn);
  };
  if (job.error) return row.end("failed", job.error);
  const href = clipLink({ id: job.clip_id });
  const open = el("a", { href, onclick: () => row.node.remove() }, "Open it");
  row.end("done", OUTCOMES[job.outcome], " ", open);
  onAdded();
}

function doing({ status, progress }) {
  if (status === "waiting") return "Waiting its turn";
  return progress ? `Watching, ${percent(progress)}` : "Starting the model…";
}
