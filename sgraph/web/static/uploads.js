// Adding videos, by button or by dropping them anywhere, and following their progress.

import { UNREACHABLE, address, call, pause, problem, settings } from "./api.js";
import { el, fill } from "./dom.js";
import { percent } from "./words.js";

const POLL_MS = 700;
const list = document.querySelector("#uploads");
const picker = document.querySelector("#files");
const curtain = document.querySelector("#drop");

export const chooseFiles = () => picker.click();

export function watchUploads(onAdded) {
  const add = async (files) => {
    for (const file of files) await send(file, onAdded);
  };
  document.querySelector("#add").onclick = chooseFiles;
  picker.onchange = () => {
    add([...picker.files]);
    picker.value = "";
  };
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    curtain.hidden = false;
  });
  curtain.ondragleave = () => (curtain.hidden = true);
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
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
    },
  };
  close.onclick = () => {
    node.remove();
    row.onclose?.();
  };
  list.append(node);
  return row;
}

async function send(file, onAdded) {
  const row = addRow(file.name);
  try {
    const limit = (await settings()).max_upload_bytes;
    if (file.size > limit) {
      throw new Error(`Over the limit of ${limit / 2 ** 20} MiB. Add it with sgraph ingest.`);
    }
    follow(await post(file, row), row, onAdded);
  } catch (error) {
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
    row.onclose = () => request.abort();
    request.send(file);
  });
}

async function follow(job, row, onAdded) {
  const url = address(["uploads", job.id]);
  row.onclose = () => call(url, "DELETE").catch(console.warn);
  try {
    while (job.status === "waiting" || job.status === "running") {
      const running = job.progress ? `Watching, ${percent(job.progress)}` : "Starting the model…";
      row.show(job.status === "waiting" ? "Waiting its turn" : running, job.progress);
      await pause(POLL_MS);
      if (!row.node.isConnected) return;
      job = await call(url);
    }
    if (job.error) throw new Error(job.error);
    const href = `#/clip/${encodeURIComponent(job.clip)}`;
    row.end("done", "Added. ", el("a", { href, onclick: () => row.node.remove() }, "Open it"));
    onAdded();
  } catch (error) {
    row.end("failed", error.message);
  }
}
