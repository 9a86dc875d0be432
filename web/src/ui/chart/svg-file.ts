const NAMESPACE = "http://www.w3.org/2000/svg";
const PRESENTATION = [
  ...["fill", "fill-opacity", "stroke", "stroke-width", "stroke-dasharray", "opacity"],
  ...["font-family", "font-size", "font-weight", "text-anchor"],
];
const [PADDING, LINE, LETTER] = [12, 18, 6.6];

/** A copy that needs no style sheet. */
function standalone(original: SVGSVGElement): SVGSVGElement {
  const copy = original.cloneNode(true) as SVGSVGElement;
  const copies = [copy, ...copy.querySelectorAll("*")];
  [original, ...original.querySelectorAll("*")].forEach((element, index) => {
    const style = getComputedStyle(element);
    for (const name of PRESENTATION) copies[index]?.setAttribute(name, style.getPropertyValue(name));
  });
  return copy;
}

function set<E extends Element>(element: E, attributes: Record<string, string | number>): E {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

const create = (name: string, attributes: Record<string, string | number>) =>
  set(document.createElementNS(NAMESPACE, name), attributes);

/** The drawing as a file, under its title and over its legend, in the colours that it has on the screen. */
export function svgFile(title: string, drawing: SVGSVGElement, legend: Element[]): string {
  const { color, backgroundColor, fontFamily } = getComputedStyle(document.body);
  const legendTop = PADDING + LINE + drawing.height.baseVal.value;
  const longest = Math.max(title.length, ...legend.map(({ textContent }) => textContent.length + 4));
  const width = Math.max(drawing.width.baseVal.value, longest * LETTER) + 2 * PADDING;
  const height = legendTop + legend.length * LINE + PADDING;
  const root = create("svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": fontFamily });
  const write = (textContent: string, attributes: Record<string, number>) =>
    root.append(Object.assign(create("text", { fill: color, "font-size": 12, ...attributes }), { textContent }));

  root.append(create("rect", { width, height, fill: backgroundColor }));
  write(title, { x: PADDING, y: PADDING + 10, "font-weight": 600 });
  root.append(set(standalone(drawing), { x: PADDING, y: PADDING + LINE }));
  legend.forEach((item, row) => {
    const [swatch, y] = [item.querySelector("svg"), legendTop + row * LINE + 4];
    if (swatch) root.append(set(standalone(swatch), { x: PADDING, y }));
    write(item.textContent, { x: PADDING + 26, y: y + 10 });
  });
  return new XMLSerializer().serializeToString(root);
}
