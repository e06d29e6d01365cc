import { h } from "./dom.js";

/** The page's icon, title and description, as the head of a start screen. */
export function hero(...children) {
  const icon = document.querySelector("link[rel=icon]")?.href;
  return h(
    "header.hero",
    icon && h("img", { src: icon, alt: "" }),
    h("h2", document.title),
    h("p", document.querySelector("meta[name=description]")?.content),
    ...children,
  );
}
