import { h } from "./dom.js";

/** A form that hands its fields to `submit`, as an object, when a button or Enter is pressed. */
export function form(selector, submit, ...children) {
  function onsubmit(event) {
    event.preventDefault();
    submit(Object.fromEntries(new FormData(event.target, event.submitter)), event.target);
  }
  return h(`form${selector}`, { onsubmit }, ...children);
}

/** A line for chat. It empties at once, and takes its text back if `send` resolves to nothing. */
export function messageForm(maxlength, send) {
  async function submit({ text }, { elements }) {
    elements.text.value = "";
    if (!(await send(text))) elements.text.value ||= text;
  }
  const props = { name: "text", maxlength, required: true, autocomplete: "off", placeholder: "Message" };
  return form(".row", submit, h("input.grow", { ...props, "aria-label": "Message" }), h("button", "Send"));
}
