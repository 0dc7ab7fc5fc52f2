// Search, cards and tables. Labels reach the page only as text nodes, never as markup.

const MAX_MATCHES = 8;
const ROSTER_STEP = 300;
const FOLDED_ROWS = 10;

const $ = (selector, root = document) => root.querySelector(selector);
const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];
const number = (value) => value.toLocaleString("en", { maximumSignificantDigits: value % 1 ? 3 : 21 });
const counted = (count, [one, many]) => `${number(count)} ${count === 1 ? one : many}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// The directory is unpacked after the page shows, since it can hold a great many names.

async function unpack() {
  const packed = atob($("#directory").textContent);
  const bytes = new Uint8Array(packed.length).map((_, at) => packed.charCodeAt(at));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const unpacked = await new Response(stream).json();
  const busiestFirst = [...unpacked.names.keys()].sort((a, b) => unpacked.weights[b] - unpacked.weights[a]);
  return { ...unpacked, busiestFirst, keys: unpacked.names.map(plain) };
}

/** Drops accents, case and the sign before a number. */
function plain(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim().replace(/^#/, "");
}

let unpacking;
const directory = () => (unpacking ??= unpack());

// Cards

const card = $("#card");
const teamName = (data, team) => `Team ${data.rosters[team][0]}`;
const nameLink = (data, node) => element("a", { className: "name", href: `#member-${node}` }, data.names[node]);
const teamLink = (data, team) =>
  element("a", { className: `team c${team}`, href: `#team-${team}` }, teamName(data, team));
const weightOf = (data, node) =>
  counted(data.weights[node], card.dataset.unit === "link" ? ["link", "links"] : data.nouns.event);

/** For each table of partners: why the partner of a row is there. */
const reasons = {
  usual: (data, node, { together }) => [`Together in ${number(together)} of the ${weightOf(data, node)}.`],
  neighbours(data, node, { weight }, list) {
    if ("unweighted" in list.dataset) return [];
    return [card.dataset.unit === "link" ? `Weight ${number(weight)}.` : `${counted(weight, data.nouns.event)}.`];
  },
  new(data, node, { partner, n_common, closest }) {
    const lately = `Lately in ${counted(data.lately[partner], data.nouns.event)}.`;
    if (!n_common) return [`They share no partner. ${lately}`];
    const shared = n_common === 1 ? "1 partner," : `${number(n_common)} partners, such as`;
    return [`They share ${shared} `, nameLink(data, closest), `. ${lately}`];
  },
};

function rowsOf({ count, ...columns }, node) {
  const start = count.slice(0, node).reduce((sum, own) => sum + own, 0);
  const row = (_, at) => Object.fromEntries(Object.entries(columns).map(([key, own]) => [key, own[start + at]]));
  return Array.from({ length: count[node] }, row);
}

function activityOf(data, node) {
  if (!data.last) return `Has ${weightOf(data, node)}.`;
  const { lately } = $("#card-activity").dataset;
  const last = lately && data.weights[node] ? ` Last seen: ${data.moments[data.last[node]]}.` : "";
  if (data.weights[node] === 1) return `In only ${weightOf(data, node)}, so all below is thin evidence.${last}`;
  const recent = last && `, ${data.lately[node] ? number(data.lately[node]) : "none"} of them ${lately}`;
  return `In ${weightOf(data, node)}${recent}.${last}`;
}

function teamOf(data, node) {
  const team = data.teams[node];
  if (team < 0) return [$("#card-team").dataset.none];
  const unsure = data.unsure[node] ? " That is unsure: another grouping fits nearly as well." : "";
  return ["In ", teamLink(data, team), `, which has ${counted(data.rosters[team][1].length, data.nouns.member)}.${unsure}`];
}

function showMember(data, node) {
  $("#card-activity").textContent = activityOf(data, node);
  $("#card-team").replaceChildren(...teamOf(data, node));
  for (const list of $$("[data-list]")) {
    const items = rowsOf(data.partners[list.dataset.list], node).map((row) => {
      const team = data.teams[row.partner];
      const name = element("span", {}, nameLink(data, row.partner), ...(team < 0 ? [] : [" ", teamLink(data, team)]));
      const why = element("small", {}, ...reasons[list.dataset.list](data, node, row, list));
      return element("li", {}, name, element("b", {}, data.percents[row.chance] ?? ""), why);
    });
    $("ol", list).replaceChildren(...(items.length ? items : [element("li", {}, "None to name.")]));
  }
  openCard(data.names[node], "card-member");
}

function showTeam(data, team) {
  const [, members] = data.rosters[team];
  const roster = $(".roster");
  const more = $("button.more", card);
  more.onclick = () => {
    const next = members.slice(roster.children.length, roster.children.length + ROSTER_STEP);
    const items = next.map((node) => element("li", {}, nameLink(data, node), data.unsure[node] ? " ?" : ""));
    roster.append(...items);
    $("a", items[0]).focus();
    more.hidden = roster.children.length === members.length;
  };
  const lengths = members.slice(0, ROSTER_STEP).map((node) => data.names[node].length).sort((a, b) => a - b);
  roster.style.setProperty("--name-width", `${lengths[Math.floor(0.8 * lengths.length)] + 3}ch`);
  roster.replaceChildren();
  more.onclick();
  const unsure = members.some((node) => data.unsure[node]) ? " A question mark shows an unsure place." : "";
  $("#card-size").textContent = `${counted(members.length, data.nouns.member)}, the main ones first.${unsure}`;
  openCard(teamName(data, team), "card-members");
}

function openCard(title, part) {
  $("#card-title").textContent = title;
  for (const own of $$("#card-member, #card-members")) own.hidden = own.id !== part;
  if (!card.open) card.showModal();
  $("#card-title").focus();
  card.scrollTop = 0;
}

document.addEventListener("click", async (event) => {
  if (event.target === card) card.close();
  const [, kind, code] = event.target.closest("a")?.getAttribute("href").match(/^#(member|team)-(\d+)$/) ?? [];
  if (!kind) return;
  event.preventDefault();
  (kind === "member" ? showMember : showTeam)(await directory(), Number(code));
});

// Search

const input = $("#search");
const matchList = $("#matches");

/** The nodes whose names hold every word: the name itself first, then those that start so, then the rest. */
function find(data, text) {
  const wanted = plain(text);
  const words = wanted.split(/\s+/);
  const ranks = [[], [], [], []];
  for (const node of data.busiestFirst) {
    const key = data.keys[node];
    if (!words.every((word) => key.includes(word))) continue;
    ranks[data.names[node] === text ? 0 : key === wanted ? 1 : key.startsWith(wanted) ? 2 : 3].push(node);
  }
  return ranks.flat();
}

function expand(isOpen) {
  $(".found").hidden = !isOpen;
  input.ariaExpanded = isOpen;
  if (!isOpen) input.removeAttribute("aria-activedescendant");
}

function select(option) {
  for (const own of matchList.children) own.ariaSelected = own === option;
  if (option) input.setAttribute("aria-activedescendant", option.id);
}

async function search() {
  const data = await directory();
  const found = input.value ? find(data, input.value) : [];
  const option = (node) => {
    const team = data.teams[node] < 0 ? "" : `${teamName(data, data.teams[node])} · `;
    const onclick = () => {
      expand(false);
      showMember(data, node);
    };
    const facts = element("small", {}, team + weightOf(data, node));
    return element("li", { id: `match-${node}`, role: "option", onclick }, element("span", {}, data.names[node]), facts);
  };
  matchList.replaceChildren(...found.slice(0, MAX_MATCHES).map(option));
  const rest = found.length > MAX_MATCHES ? "; type more to narrow them" : "";
  $("#match-count").textContent = found.length ? counted(found.length, ["match", "matches"]) + rest : "No match";
  expand(Boolean(input.value));
  select(matchList.firstChild);
}

input.addEventListener("input", search);
input.addEventListener("focus", directory);
input.addEventListener("blur", () => expand(false));
// A press on the list must not take the focus, which would close it before the click.
$(".found").addEventListener("mousedown", (event) => event.preventDefault());
input.addEventListener("keydown", async (event) => {
  if (event.key === "Escape") expand(false);
  if (!["Enter", "ArrowDown", "ArrowUp"].includes(event.key) || event.isComposing) return;
  event.preventDefault();
  await directory();
  if ($(".found").hidden) return search();
  const chosen = $('[aria-selected="true"]', matchList);
  if (event.key === "Enter") chosen?.click();
  else if (event.key === "ArrowDown") select(chosen?.nextSibling ?? matchList.firstChild);
  else select(chosen?.previousSibling ?? matchList.lastChild);
});

// Tables

const collator = new Intl.Collator("en", { numeric: true });

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const cell = (row) => row.cells[heading.cellIndex];
  const compare = (a, b) =>
    "value" in a.dataset ? a.dataset.value - b.dataset.value : collator.compare(a.textContent, b.textContent);
  const rows = [...body.rows];
  const isRising = rows.slice(1).every((row, at) => compare(cell(rows[at]), cell(row)) <= 0);
  const sign = heading.ariaSort === "descending" || (!heading.ariaSort && !isRising) ? 1 : -1;
  body.append(...rows.sort((a, b) => sign * compare(cell(a), cell(b))));
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
}

for (const heading of $$("th[data-sort]")) {
  heading.append(element("button", { type: "button", onclick: () => sortBy(heading) }, ...heading.childNodes));
}

for (const table of $$("#team-table, #team-changes, #moves")) {
  const count = table.tBodies[0].rows.length;
  if (count <= 1.5 * FOLDED_ROWS) continue;
  const button = element("button", { type: "button", className: "more" });
  button.onclick = () => {
    const isFolded = table.classList.toggle("folded");
    button.textContent = isFolded ? `Show all ${number(count)} rows` : `Show only ${FOLDED_ROWS} rows`;
    button.ariaExpanded = !isFolded;
  };
  button.onclick();
  table.after(button);
}

for (const part of $$(".search, .hint")) part.hidden = false;
