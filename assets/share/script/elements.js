// Makes elements. Text from a study only ever becomes a text node or an attribute, and never markup.

/** How many entries of a long list are drawn at a time. */
export const BATCH = 12;
/** The same for the names of tests and the lines of the list of commits, which are cheaper. */
export const LARGE_BATCH = 300;

export const byId = (id) => document.getElementById(id);

/** Makes an element. A child is an element or a string, and any other is skipped. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function count(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** Appends an element for each item, a batch at a time, with a button for the next batch. */
export function appendInBatches(parent, items, draw, batch, start = 0) {
  const end = start + batch;
  parent.append(...items.slice(start, end).map(draw));
  if (end < items.length) {
    const button = element("button", { type: "button" }, `Show more (${items.length - end} left)`);
    button.addEventListener("click", () => {
      button.remove();
      appendInBatches(parent, items, draw, 2 * batch, end);
    });
    parent.append(button);
  }
  return parent;
}

/** A fold whose content is drawn when it is first opened. */
export function fold(summaryParts, drawContent, isOpen) {
  const details = element("details", { open: isOpen }, element("summary", {}, ...summaryParts));
  if (isOpen) {
    details.append(drawContent());
  } else {
    details.addEventListener("toggle", () => details.append(drawContent()), { once: true });
  }
  return details;
}
