// Keys, changes without a reload, and the live meter. The server renders everything: this only swaps parts.

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const POLL_MILLISECONDS = 4000;

// Steps run one after another, so that fast typing acts on the page that the last key left.
let queue = Promise.resolve();
let queued = 0;

function inTurn(step) {
  queued += 1;
  queue = queue
    .then(step)
    .catch(() => notify("tagtide does not answer: check that it is running, and try again.", "problem"))
    .finally(() => (queued -= 1));
}

function notify(text, kind) {
  const notice = Object.assign(document.createElement("div"), { className: `notice ${kind}`, textContent: text });
  one("#notices").replaceChildren(notice);
}

function select(row, focus = true) {
  one(".current")?.classList.remove("current");
  row?.classList.add("current");
  if (focus) row?.focus({ preventScroll: true });
}

function move(step) {
  const rows = all("[data-row]");
  const row = rows[Math.min(Math.max(rows.indexOf(one(".current")) + step, 0), rows.length - 1)];
  select(row);
  row?.scrollIntoView({ block: "nearest" });
}

async function load(address, options) {
  const response = await fetch(address, options);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (response.ok) return page;
  notify(one("#problem", page)?.textContent ?? response.statusText, "problem");
  return null;
}

function swap(page) {
  const before = all("[data-row]").map((row) => row.dataset.row);
  const position = before.indexOf(one(".current")?.dataset.row);
  const hadFocus = document.activeElement.closest("[data-swap], #notices");
  // In a narrow window the tags stand above the suggestions, which must not move under the finger.
  const top = () => one("#decide")?.getBoundingClientRect().top ?? 0;
  const topBefore = top();
  for (const part of all("[data-swap]")) part.replaceWith(page.getElementById(part.id) ?? part);
  if (!document.activeElement.matches("#own")) scrollBy(0, top() - topBefore);
  if (position >= 0) {
    const rows = new Map(all("[data-row]").map((row) => [row.dataset.row, row]));
    const nearest = [...before.slice(position), ...before.slice(0, position).reverse()];
    select(rows.get(nearest.find((key) => rows.has(key))), hadFocus);
  }
}

const staysInPlace = (form) => form?.matches("[data-in-place]") && one("[data-swap]");

// The fields are read at once, so that typing can go on while the step waits its turn.
function submission(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  form.reset();
  return async () => {
    let accepted = false;
    try {
      const page = await load(form.getAttribute("action"), { method: "POST", body });
      if (!page) return;
      accepted = !one(".notice.problem", page);
      if (accepted && button?.matches("[data-advances]")) move(1);
      swap(page);
      one("#notices").replaceChildren(...one("#notices", page).children);
    } finally {
      if (!accepted && body.has("add")) one("#own").value ||= body.get("add");
      showTyped();
    }
  };
}

// YouTube's count: UTF-16 units, two more for a tag with a space, and one between tags.
function showTyped() {
  const meter = one("#meter");
  if (!meter) return;
  const identity = (tag) => tag.normalize("NFKC").toUpperCase().toLowerCase();
  const tags = new Set(JSON.parse(meter.dataset.tags).map(identity));
  let used = Number(meter.dataset.used);
  for (const tag of one("#own").value.split(",").map((typed) => typed.trim().replace(/\s+/g, " "))) {
    if (!tag || tags.has(identity(tag))) continue;
    used += tag.length + (tag.includes(" ") ? 2 : 0) + (tags.size ? 1 : 0);
    tags.add(identity(tag));
  }
  one("output", meter).textContent = used;
  one(".typed", meter).setAttribute("width", used);
  meter.classList.toggle("over", used > Number(meter.dataset.budget));
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    notify("Copied. Paste it into the Tags box in Studio.", "done");
  } catch {
    // Browsers keep the clipboard from pages on plain HTTP, except on loopback.
    prompt("Copy this into the Tags box in Studio:", text);
  }
}

function press(key) {
  if (key === "j" || key === "k") return move(key === "j" ? 1 : -1);
  const quoted = CSS.escape(key);
  const target = one(`.current [data-row-key="${quoted}"]`) ?? one(`[data-key="${quoted}"]`);
  if (staysInPlace(target?.form)) return submission(target.form, target)();
  return target?.click();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("input, select")) {
    if (key === "Escape") target.blur();
    return;
  }
  const opensRow = key === "Enter" && !target.matches("a, button");
  if (!opensRow && !/^[a-zA?/]$/.test(key)) return;
  if (event.repeat && key !== "j" && key !== "k") return;
  event.preventDefault();
  // A field takes the focus at once, or the next letters would be read as commands.
  const field = one(`input[data-key="${CSS.escape(key)}"]`);
  if (field) field.focus();
  else inTurn(() => press(key));
});

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (form.matches("[data-slow]")) Object.assign(one("button", form), { disabled: true, textContent: "Approving…" });
  if (!staysInPlace(form)) return;
  event.preventDefault();
  inTurn(submission(form, submitter));
});

document.addEventListener("click", (event) => {
  const { target } = event;
  // The second half of a double click would land on whatever has moved under the pointer.
  if (event.detail > 1 && target.closest("[data-in-place] button")) event.preventDefault();
  const row = target.closest(".suggestion");
  if (row) select(row, false);
  if (target.closest("#copy")) copy(one("#copy").dataset.text);
});

document.addEventListener("input", ({ target }) => {
  if (target.matches("#own")) showTyped();
  if (target.matches("[data-submits]")) target.form.requestSubmit();
  if (target.matches("[data-previews]") && target.validity.valid) {
    const address = new URL(location);
    address.searchParams.set(target.name, target.value);
    inTurn(async () => swap((await load(address)) ?? document));
  }
});

setInterval(() => {
  if (one("[data-working]") && !document.hidden && !queued) {
    inTurn(async () => swap((await load(location.href)) ?? document));
  }
}, POLL_MILLISECONDS);

addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

select(one(".suggestion:not(.approved)"), false);
