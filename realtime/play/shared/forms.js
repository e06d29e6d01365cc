import { h } from "./dom.js";

/** A form that hands its fields to `submit`, as an object, when a button or Enter is pressed. */
export function form(selector, submit, ...children) {
  function onsubmit(event) {
    event.preventDefault();
    submit(Object.fromEntries(new FormData(event.target, event.submitter)), event.target);
  }
  return h(`form${selector}`, { onsubmit }, ...children);
}
