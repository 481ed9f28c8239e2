// Building elements. Strings only ever become text nodes, so no label can turn into markup.

export function el(spec, props = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(props)) {
    if (key === "style")
      for (const entry of Object.entries(value)) node.style.setProperty(...entry);
    else node[key] = value;
  }
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

export const waiting = (text) => el("p.waiting", { role: "status" }, text);
export const failure = (error) => el("p.failure", { role: "alert" }, error.message);
export const retry = (onclick) => el("button", { onclick }, "Try again");
export const hint = (...text) => el("p.hint", {}, text);

/** A picture that leaves a plain tile when the clip has no video. */
export function thumbnail(src, ...children) {
  const image = src && el("img", { loading: "lazy", alt: "", onerror: () => image.remove(), src });
  return el("span.thumbnail", {}, image, children);
}

export function checkbox(text, props) {
  return el("label.check", {}, el("input", { type: "checkbox", ...props }), text);
}

export const verdictTag = ({ verdict }) => verdict && el(`span.tag.${verdict}`, {}, verdict);

/** The first items, and a button that adds more. */
export function paged(list, items, draw, size) {
  let shown = 0;
  const more = el("button.more", { onclick: add });
  function add() {
    list.append(...items.slice(shown, (shown += size)).map(draw));
    more.hidden = shown >= items.length;
    more.textContent = `Show more (${items.length - shown} left)`;
  }
  add();
  return [list, more];
}
