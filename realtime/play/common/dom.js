// Describes elements as data, and makes the page match. A string is always text, never markup.

const SVG = "http://www.w3.org/2000/svg";
/** What the user can change too. It is set only when the description changes. */
const PROPERTIES = new Set(["value", "checked", "selected"]);

/** For each element, the description that it matches and its children by key. */
const descriptions = new WeakMap();
const childrenOf = new WeakMap();

class Description {
  constructor(tag, props, children) {
    Object.assign(this, { tag, props, children });
  }
}

/**
 * `h("button.primary", { onclick }, "Play")`. The props may be left out. Children are strings,
 * numbers, descriptions, DOM nodes and arrays of them; null, undefined and booleans show nothing.
 */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const props = children[0]?.constructor === Object ? { ...children.shift() } : {};
  props.class = [classes, props.class].flat().filter(Boolean).join(" ") || null;
  return new Description(tag || "div", props, children);
}

/** Makes `parent` hold `children`. Elements that stay keep their focus, text and animations. */
export function render(parent, ...children) {
  const before = childrenOf.get(parent) ?? new Map();
  const after = new Map();
  for (let [key, child] of keyed(children, "")) {
    while (after.has(key)) key += "+";
    after.set(key, nodeFor(child, before.get(key), parent));
  }
  childrenOf.set(parent, after);
  const staying = new Set(after.values());
  for (const node of [...parent.childNodes]) if (!staying.has(node)) node.remove();
  let next = parent.firstChild;
  for (const node of staying) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** A real element, such as a canvas, to keep and to use as a child. */
export function create(description) {
  return nodeFor(description, undefined, document.body);
}

/** A child without a `key` is known by its place, in which an array or a gap counts as one. */
function* keyed(children, path) {
  for (const [index, child] of children.entries()) {
    const place = `${path}/${index}`;
    if (Array.isArray(child)) yield* keyed(child, place);
    else if (child instanceof Node) yield [`node ${place}`, child];
    else if (child instanceof Description) {
      const { key, id, name } = child.props;
      yield [`<${child.tag}> ${key == null ? `${place} ${id ?? name}` : `${path} ${key}`}`, child];
    } else if (child != null && typeof child !== "boolean") yield [`text ${place}`, String(child)];
  }
}

function nodeFor(child, node, parent) {
  if (child instanceof Node) return child;
  if (typeof child === "string") {
    if (node && node.data !== child) node.data = child;
    return node ?? new Text(child);
  }
  const { tag, props, children } = child;
  const isSvg = tag === "svg" || (parent.namespaceURI === SVG && parent.tagName !== "foreignObject");
  node ??= isSvg ? document.createElementNS(SVG, tag) : document.createElement(tag);
  const old = descriptions.get(node) ?? { props: {}, children: [] };
  descriptions.set(node, child);
  // An element that is described without children may look after its own.
  if (children.length || old.children.length) render(node, ...children);
  for (const name of Object.keys({ ...old.props, ...props })) {
    if (name !== "key" && props[name] !== old.props[name]) {
      setProp(node, name, props[name], old.props[name]);
    }
  }
  return node;
}

function setProp(element, name, value, old) {
  if (name.startsWith("on")) {
    if (old) element.removeEventListener(name.slice(2), old);
    if (value) element.addEventListener(name.slice(2), value);
  } else if (name === "style") {
    for (const property of Object.keys({ ...old, ...value })) {
      element.style.setProperty(property, value?.[property] ?? "");
    }
  } else if (PROPERTIES.has(name) && name in element) element[name] = value ?? "";
  else if (typeof value === "boolean" && !name.startsWith("aria-")) {
    element.toggleAttribute(name, value);
  } else if (value == null) element.removeAttribute(name);
  else element.setAttribute(name, value);
}
