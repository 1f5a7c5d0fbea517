// Reads the packed data, which `src/report/share/commits.rs` describes.

/** The text that is packed in an element. */
export function unpack(holder) {
  const bytes = Uint8Array.from(atob(holder.textContent), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).text();
}

// Sets of tests are runs along the suite's list: so many are out, so many are in, and so on.

export function members(runs) {
  const numbers = [];
  let next = 0;
  for (let index = 0; index < runs.length; index += 2) {
    next += runs[index];
    for (const end = next + runs[index + 1]; next < end; next++) {
      numbers.push(next);
    }
  }
  return numbers;
}

export function sizeOf(runs) {
  return runs.reduce((sum, length, index) => (index % 2 === 1 ? sum + length : sum), 0);
}

/** Says of each test of the suite whether its name holds the words, which are in lower case. */
export function matchTests(suite, words) {
  return suite.tests.map(([name]) => name.toLowerCase().includes(words));
}

// A place is a project, a suite, a technique, a commit and perhaps a test. The address holds it.

export const histories = [...document.querySelectorAll(".history")];
const indexes = new Map();

/**
 * Finds the place that the address names. For whatever it does not name, or names wrongly, this
 * takes the usual choice. `missing` lists the wrong names.
 */
export async function findPlace(asked) {
  const missing = [];
  const choose = (key, names, usual) => {
    const found = names.indexOf(asked.get(key));
    if (found < 0 && asked.has(key)) {
      missing.push(`${key} “${asked.get(key)}”`);
    }
    return found < 0 ? usual : found;
  };

  const projects = histories.map((history) => history.dataset.project);
  const firstReal = histories.findIndex((history) => !("teaching" in history.dataset));
  const history = histories[choose("project", projects, Math.max(firstReal, 0))];
  if (!indexes.has(history)) {
    indexes.set(history, unpack(history.querySelector(".index")).then(JSON.parse));
  }
  const index = await indexes.get(history);
  const suiteNames = index.suites.map((suite) => suite.name);
  const suite = choose("suite", suiteNames, 0);
  const technique = choose("technique", index.techniques, 0);
  const place = { history, index, suite, technique, missing };

  const numbers = index.commits.map((_, position) => String(position + 1));
  const position = choose("commit", numbers, typicalCommit(place));
  const testNames = index.suites[suite].tests.map(([name]) => name);
  const test = choose("test", testNames, undefined);
  const commit = JSON.parse(await unpack(history.querySelectorAll(".commit")[position]));
  return { ...place, position, test, commit };
}

/** What the place's technique selects of its suite at a commit, or null if that is unknown. */
export function selectionAt(place, position) {
  return place.index.commits[position].selections[place.suite][place.technique];
}

/** The middle one of the commits that select a test, by how many they select, or else the last one. */
function typicalCommit(place) {
  const positions = [...place.index.commits.keys()];
  const selected = positions.map((position) => sizeOf(selectionAt(place, position)?.selected ?? []));
  const selecting = positions.filter((position) => selected[position] > 0 && !place.index.commits[position].isFirst);
  selecting.sort((a, b) => selected[a] - selected[b]);
  return selecting[Math.floor(selecting.length / 2)] ?? positions.at(-1);
}

/** The address of a place that differs from this one by the changes. It has a test only if they do. */
export function address(place, changes) {
  const { history, index, suite, technique, position, test } = { ...place, test: undefined, ...changes };
  const parts = new URLSearchParams({
    project: history.dataset.project,
    suite: index.suites[suite].name,
    technique: index.techniques[technique],
    commit: position + 1,
  });
  if (test !== undefined) {
    parts.set("test", index.suites[suite].tests[test][0]);
  }
  return `#${parts}`;
}

export function describeSelection(selection) {
  return selection ? `${sizeOf(selection.selected)} of ${selection.available}` : "unknown";
}
