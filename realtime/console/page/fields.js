// Form fields made from JSON Schema. Each is `{draw, read}`, and `read` gives its JSON value.

import { changing, h } from "./screen.js";

/** The fields of an event's arguments. Optional ones that are left out at the end are not sent. */
export function argumentFields(schema, definitions) {
  const { prefixItems = [], minItems = 0 } = schema;
  const parts = prefixItems.map((item, index) => {
    const label = prefixItems.length > 1 ? `Argument ${index + 1}` : "Argument";
    return (index < minItems ? fieldFor : optionalField)(label, item, definitions);
  });
  function read() {
    const values = parts.map((part) => part.read());
    return values.slice(0, values.findLastIndex((value) => value !== undefined) + 1).map((value) => value ?? null);
  }
  return { read, draw: () => parts.map((part) => part.draw()) };
}

/** A box for any JSON. `read` throws an error that names it. */
export function jsonField(label, text) {
  function read() {
    try {
      return JSON.parse(text);
    } catch {
      throw new Error(`${label} is not valid JSON`);
    }
  }
  const oninput = ({ target }) => (text = target.value);
  const box = () => h("textarea", { rows: 2, spellcheck: "false", value: text, oninput });
  return { read, draw: () => h("label", caption(label, "JSON"), box()) };
}

function fieldFor(label, given, definitions) {
  const schema = resolved(given, definitions);
  if (schema.anyOf) return choiceField(label, schema.anyOf, definitions);
  if (schema.enum) return enumField(label, schema.enum);
  if (schema.properties) return objectField(label, schema, definitions);
  if (schema.prefixItems) return grouped(label, argumentFields(schema, definitions));
  if (schema.type === "array") return listField(label, schema, definitions);
  if (schema.type === "boolean") return enumField(label, [false, true]);
  if (schema.type === "null") return { read: () => null, draw: () => null };
  if (["string", "integer", "number"].includes(schema.type)) return inputField(label, schema);
  return jsonField(label, schema.type === "object" ? "{}" : "null");
}

const resolved = (schema, definitions) => (schema.$ref ? definitions[schema.$ref.split("/").at(-1)] : schema);
const caption = (label, note) => h("span", label, " ", h("span.hint", { "aria-hidden": true }, note));

function grouped(label, { read, draw }) {
  return { read, draw: () => h("fieldset", h("legend", label), draw()) };
}

/** The limits are shown and not enforced, since a refusal is worth trying too. */
function inputField(label, schema) {
  const isText = schema.type === "string";
  const [low, high] = isText ? [schema.minLength, schema.maxLength] : [schema.minimum, schema.maximum];
  const range = [low != null && `from ${low}`, high != null && `up to ${high}`].filter(Boolean).join(" ");
  const note = [schema.format ?? schema.type, range && (isText ? `${range} long` : range), schema.pattern];
  let text = isText ? "" : String(low ?? 0);
  const oninput = ({ target }) => (text = target.value);
  function read() {
    if (schema.format === "binary") return new TextEncoder().encode(text);
    if (isText) return text;
    if (text.trim() === "" || !Number.isFinite(Number(text))) throw new Error(`${label} is not a number`);
    return Number(text);
  }
  const input = () => h("input", { value: text, oninput, autocomplete: "off", autocapitalize: "off" });
  return { read, draw: () => h("label", caption(label, note.filter(Boolean).join(", ")), input()) };
}

function selector(label, names) {
  let chosen = 0;
  const onchange = changing(({ target }) => (chosen = target.selectedIndex));
  const options = () => names.map((name, index) => h("option", { selected: index === chosen }, name));
  return { read: () => chosen, draw: () => h("label", label, h("select", { onchange }, options())) };
}

function enumField(label, values) {
  const { read, draw } = selector(label, values.map(String));
  return { read: () => values[read()], draw };
}

function choiceField(label, schemas, definitions) {
  const nameOf = (schema) => schema.$ref?.split("/").at(-1) ?? schema.type ?? (schema.enum ? "choice" : "JSON");
  const kind = selector(`Type of ${label}`, schemas.map(nameOf));
  const made = [];
  const chosen = () => (made[kind.read()] ??= fieldFor(label, schemas[kind.read()], definitions));
  return { read: () => chosen().read(), draw: () => h(".choice", kind.draw(), h("div", { key: kind.read() }, chosen().draw())) };
}

/** Its field is made only when wanted, since a type may contain itself. */
function optionalField(label, schema, definitions) {
  let field = null;
  const onchange = changing(({ target }) => (field = target.checked ? fieldFor(label, schema, definitions) : null));
  const box = () => h("input", { type: "checkbox", checked: field !== null, onchange });
  return { read: () => field?.read(), draw: () => [h("label", box(), `Include ${label}`), field?.draw()] };
}

function objectField(label, { properties, required }, definitions) {
  const parts = Object.entries(properties).map(([name, schema]) => [
    name,
    (required.includes(name) ? fieldFor : optionalField)(name, schema, definitions),
  ]);
  const entries = () => parts.map(([name, part]) => [name, part.read()]);
  return grouped(label, {
    read: () => Object.fromEntries(entries().filter(([, value]) => value !== undefined)),
    draw: () => parts.map(([, part]) => part.draw()),
  });
}

function listField(label, { items = {} }, definitions) {
  const parts = [];
  const add = changing(() => parts.push(fieldFor(`Item ${parts.length + 1}`, items, definitions)));
  const button = (text, onclick) => h("button.small", { type: "button", onclick }, text);
  return grouped(label, {
    read: () => parts.map((part) => part.read()),
    draw: () => [
      parts.map((part) => part.draw()),
      h(".row", button("Add an item", add), parts.length > 0 && button("Remove the last", changing(() => parts.pop()))),
    ],
  });
}
